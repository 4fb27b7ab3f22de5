#include "programs/blame/own_runs.hpp"

#include "programs/blame/blame.hpp"
#include "programs/lineup/lineup.hpp"
#include "programs/verdict/process.hpp"

namespace parity::programs {
namespace {

/// The race nearest to the results that changed: one for such an array, or by a kernel that writes
/// one.
trace::RaceRecord likeliest_race(const Trace& trace, const std::vector<trace::RaceRecord>& races,
                                 const Steadiness& repeats) {
  std::set<Index> writers;
  for (const trace::Write& write : trace.writes) {
    if (repeats.apart.count(write.array) > 0) writers.insert(trace.steps[write.step].kernel);
  }
  const auto found = std::find_if(races.begin(), races.end(), [&](const trace::RaceRecord& race) {
    return repeats.apart.count(race.array) > 0 || writers.count(race.kernels[1]) > 0;
  });
  return found != races.end() ? *found : races.front();
}

/// The first checkpoint at which a result differs, or failing that any array, but for lists in any
/// order.
Index find_parting(const Lineup& own, const Steadiness& repeats) {
  Index first = none;
  for (Index number = 0; number < own.checkpoints.size(); ++number) {
    const Checkpoint& at = own.checkpoints[number];
    const Index array = own.series(0, at.pair).arrays.front();
    if (own.state(0, at).unordered == own.state(1, at).unordered ||
        own.trace(0).arrays[array].holds_addresses) {
      continue;
    }
    if (repeats.apart.count(array) > 0) return number;
    first = std::min(first, number);
  }
  return first;
}

}  // namespace

Unsteadiness explain_repeats(int side, const Trace& first, const OwnRuns& runs,
                             const Steadiness& repeats, const std::set<Index>& results,
                             const Rules& rules) {
  Unsteadiness found;
  if (!runs.again || !first.finished) return found;
  std::optional<double> apart;
  for (const auto& [array, distance] : repeats.apart) {
    if (array == none ? rules.only.empty() : results.count(array) > 0)
      apart = std::max(apart.value_or(0), distance);
  }
  const std::optional<Lineup> own = line_up_repeat(first, *runs.again);
  found.scatter.resize(own ? first.writes.size() : 0);
  for (std::size_t number = 0; own && number < own->checkpoints.size(); ++number) {
    const Checkpoint& at = own->checkpoints[number];
    for (Index write = at.from[0]; write < at.to[0]; ++write) {
      found.scatter[own->series(0, at.pair).writes[write]] =
          static_cast<float>(own->distance_at(at));
    }
  }
  if (!apart) return found;

  Finding finding{FindingKind::not_repeatable,
                  Effect::fault,
                  {{"program", program_names[side]}},
                  {{"distance", *apart}}};
  if (const Index parting = own ? find_parting(*own, repeats) : none; parting != none) {
    const Site site = blame(*own, parting).site;
    const Checkpoint& at = own->checkpoints[parting];
    finding.names.insert({{"kernel", site.kernel[0]}, {"array", site.array[0]}});
    finding.figures["launch"] = static_cast<double>(site.launch[0]);
    const int digits = digits_of(own->pairs[at.pair].element);
    found.is_gross = site.distance > worst_drift(digits, own->state(0, at).count);
  }
  const std::vector<trace::RaceRecord> races = possible_races(first);
  const bool is_steady = runs.check && compare_runs(first, *runs.check, Rules{}).apart.empty();
  if (!races.empty() && (is_steady || (!runs.check && found.is_gross))) {
    const trace::RaceRecord race = likeliest_race(first, races, repeats);
    finding.kind = FindingKind::missing_fence;
    finding.names["kernel"] = first.kernels[race.kernels[0]].name;
    finding.names["later_kernel"] = first.kernels[race.kernels[1]].name;
    finding.names["array"] = first.arrays[race.array].name;
  } else if (is_steady && found.is_gross) {
    finding.kind = FindingKind::reads_unset;
  }
  if (finding.kind != FindingKind::not_repeatable) {
    found.is_gross = true;
    found.scatter.clear();
  }
  found.finding = finding;
  return found;
}

}  // namespace parity::programs
