#include "programs/verdict/results.hpp"

namespace parity::programs {
namespace {

bool is_varied(const State& state) { return !trace::is_uniform(state.sums, state.count); }

/// The states that kernels left in the pair, but for any that only clear it.
std::vector<Index> computed_states(const Evidence& evidence, int side, Index pair) {
  std::vector<Index> writes;
  for (const Index write : evidence.lineup.series(side, pair).writes) {
    if (evidence.history[side].is_computed(write) &&
        state_of(evidence.trace(side), write).count > 0) {
      writes.push_back(write);
    }
  }
  return writes;
}

void enter(Evidence& evidence, Index pair, const Both<Index>& writes) {
  evidence.enter(
      &Coverage::arrays,
      {evidence.trace(0).writes[writes[0]].array, evidence.trace(1).writes[writes[1]].array},
      writes, evidence.assess_writes(writes, pair));
}

/// A kernel of the program's own has cleared it at the end.
void judge_last_before_clearing(Evidence& evidence, Index pair) {
  const Trace& trace = evidence.trace(0);
  const Index last = evidence.lineup.series(0, pair).writes.back();
  if (!evidence.history[0].is_computed(last) || state_of(trace, last).count > 0) return;
  const Both<std::vector<Index>> states = {computed_states(evidence, 0, pair),
                                           computed_states(evidence, 1, pair)};
  if (states[0].empty() || states[1].empty() || !is_varied(state_of(trace, states[0].back())) ||
      evidence.history[0].is_handed_over(states[0].back())) {
    return;
  }
  const trace::Write& before = trace.writes[states[0].back()];
  // The kernel that clears it may count as a reader.
  const Index clearing = trace.writes[last].step;
  if (evidence.history[0].is_read_between(before.array, before.step, clearing)) return;
  enter(evidence, pair, {states[0].back(), states[1].back()});
}

/// No kernel ever reads it, so each time that it is filled anew, it is for the host.
void judge_each_filling(Evidence& evidence, Index pair) {
  Both<std::vector<Index>> fillings;
  for (const int side : both_sides) {
    const Trace& trace = evidence.trace(side);
    const std::vector<Index> states = computed_states(evidence, side, pair);
    for (std::size_t state = 0; state + 1 < states.size(); ++state) {
      const trace::Write& write = trace.writes[states[state]];
      const trace::Write& next = trace.writes[states[state + 1]];
      if (evidence.history[side].is_ever_read(write.array)) return;
      if (write.allocation == next.allocation && write.state.count >= next.state.count &&
          trace.steps[write.step].kernel == trace.steps[next.step].kernel &&
          !evidence.history[side].is_handed_over(states[state])) {
        fillings[side].push_back(states[state]);
      }
    }
  }
  if (fillings[0].size() == fillings[1].size()) {
    for (std::size_t filling = 0; filling < fillings[0].size(); ++filling) {
      enter(evidence, pair, {fillings[0][filling], fillings[1][filling]});
    }
    return;
  }
  const Trace& trace = evidence.trace(0);
  if (fillings[0].size() < fillings[1].size() ||
      trace.kernel_of(trace.writes[fillings[0][0]].step).is_launch()) {
    return;
  }
  const Both<Index> writes = {fillings[0][0], evidence.lineup.series(1, pair).writes.back()};
  evidence.enter(&Coverage::arrays,
                 {trace.writes[writes[0]].array, evidence.trace(1).writes[writes[1]].array}, writes,
                 {Standing::in_doubt, 0, FindingKind::copied_by_one_side, 0, 0, {}});
}

}  // namespace

void judge_passing_states(Evidence& evidence) {
  const Lineup& lineup = evidence.lineup;
  for (Index pair = 0; pair < lineup.pairs.size(); ++pair) {
    const Index array = lineup.series(0, pair).arrays.front();
    if (lineup.series(0, pair).writes.empty() || lineup.series(1, pair).writes.empty() ||
        !evidence.is_wanted(0, array) || evidence.trace(0).version == 1) {
      continue;
    }
    judge_last_before_clearing(evidence, pair);
    if (evidence.history[0].is_on_host(array) && lineup.series(0, pair).arrays.size() == 1 &&
        evidence.history[1].is_on_host(lineup.series(1, pair).arrays.front())) {
      judge_each_filling(evidence, pair);
    }
  }
}

}  // namespace parity::programs
