#include "programs/verdict/process.hpp"

#include "programs/verdict/results.hpp"

namespace parity::programs {
namespace {

void note_what_is_unseen(Evidence& evidence, int side) {
  const Trace& trace = evidence.trace(side);
  Judgement& judgement = evidence.judgement;
  const std::string name = program_names[side];
  for (const auto& [what, count] : trace.untraced) {
    judgement.remark({FindingKind::untraced,
                      Effect::doubt,
                      {{"program", name}, {"what", what}},
                      {{"count", count}}});
  }
  if (trace.version == 1)
    judgement.remark({FindingKind::old_trace, Effect::doubt, {{"program", name}}});
  const std::vector<trace::RaceRecord> races = possible_races(trace);
  if (races.empty() || evidence.rules.snapped) return;
  judgement.remark({FindingKind::unordered_streams,
                    evidence.repeats[side].checked ? Effect::note : Effect::doubt,
                    {{"program", name},
                     {"array", trace.arrays[races[0].array].name},
                     {"kernel", trace.kernels[races[0].kernels[0]].name},
                     {"later_kernel", trace.kernels[races[0].kernels[1]].name}}});
}

}  // namespace

std::vector<trace::RaceRecord> possible_races(const Trace& trace) {
  std::vector<trace::RaceRecord> races;
  if (trace.races.empty()) return races;
  std::set<Both<Index>> writes;
  for (const trace::Write& write : trace.writes)
    writes.insert({trace.steps[write.step].kernel, write.array});
  for (const trace::RaceRecord& race : trace.races) {
    if (writes.count({race.kernels[0], race.array}) + writes.count({race.kernels[1], race.array}) >
        0) {
      races.push_back(race);
    }
  }
  return races;
}

Judgement judge_process(const Lineup& lineup, const KernelGroups& groups, const Rules& rules,
                        const Both<Steadiness>& repeats, bool has_printed_results) {
  Evidence evidence(lineup, groups, rules, repeats);
  evidence.has_printed_results = has_printed_results;
  judge_arrays(evidence);
  judge_passing_states(evidence);
  if (lineup.trace(0).version > 1 && lineup.trace(1).version > 1) judge_handovers(evidence);
  note_launches(evidence);
  for (const int side : both_sides) note_what_is_unseen(evidence, side);
  return std::move(evidence.judgement);
}

}  // namespace parity::programs
