#include "programs/blame/blame.hpp"

#include <set>

#include "parity/error.hpp"
#include "programs/blame/arguments.hpp"

namespace parity::programs {
namespace {

/// The steps that wrote the pair since its last checkpoint, or else the one that should have.
std::set<Index> authors_of(const Lineup& lineup, int side, const Checkpoint& at) {
  std::set<Index> steps;
  for (Index write = at.from[side]; write < at.to[side]; ++write) {
    steps.insert(lineup.trace(side).writes[lineup.series(side, at.pair).writes[write]].step);
  }
  if (at.step[side] != none) steps.insert(at.step[side]);
  return steps;
}

void name_steps(const Trace& trace, const std::set<Index>& steps, int side, Site& site) {
  std::set<std::string> named;
  site.kernel[side].clear();
  for (const Index step : steps) {
    const std::string& name = trace.kernel_of(step).name;
    if (named.insert(name).second) site.kernel[side] += (named.size() > 1 ? " + " : "") + name;
  }
  site.launch[side] = -1;
  if (!steps.empty()) site.launch[side] = trace.steps[*steps.begin()].launch;
}

/// Adds the launches just before that wrote nothing but temporaries of this side's own.
void add_feeders(const Side& side, std::set<Index>& steps) {
  constexpr Index most_feeders = 3;
  if (steps.empty()) return;
  const Index reader = *steps.begin();
  for (Index step = reader - 1; step != none && reader - step <= most_feeders; --step) {
    const trace::Step& feeder = side.trace->steps[step];
    if (feeder.reports || !side.trace->kernel_of(step).is_launch()) return;
    bool feeds = false;
    for (Index write = feeder.first_write; write < feeder.end_write; ++write) {
      if (side.pair_written(write) != none) return;
      feeds = feeds || side.reaches(side.trace->steps[step + 1].kernel, side.series_written(write))
                           .value_or(true);
    }
    if (!feeds) return;
    steps.insert(step);
  }
}

/// The kernels that wrote unpaired arrays within reach of `steps`, since the pair's last
/// write. A mistake in one of them first shows in its reader.
std::vector<std::string> unseen_writers(const Lineup& lineup, int side, const Checkpoint& at,
                                        const std::set<Index>& steps) {
  constexpr std::size_t most_names = 4;
  const Side& own = lineup.sides[side];
  if (steps.empty() || at.from[side] == 0) return {};
  std::set<Index> named;
  for (const Index step : steps) named.insert(own.trace->steps[step].kernel);
  const trace::Step& reader = own.trace->steps[*steps.begin()];
  const Index last_own = lineup.series(side, at.pair).writes[at.from[side] - 1];
  std::vector<std::string> names;
  for (Index write = reader.first_write; write-- > last_own && names.size() < most_names;) {
    const Index kernel = own.trace->steps[own.trace->writes[write].step].kernel;
    if (own.pair_written(write) == none && own.trace->kernels[kernel].is_launch() &&
        own.reaches(reader.kernel, own.series_written(write)).value_or(true) &&
        named.insert(kernel).second) {
      names.push_back(own.trace->kernels[kernel].name);
    }
  }
  return names;
}

/// The last matched launches before `at` whose result the host read.
std::optional<Match> last_reduction(const Lineup& lineup, const Checkpoint& at) {
  if (at.step[1] == none) return std::nullopt;
  auto match = std::partition_point(lineup.matches.begin(), lineup.matches.end(),
                                    [&](const Match& steps) { return steps[1] < at.step[1]; });
  while (match != lineup.matches.begin()) {
    --match;
    if (lineup.trace(0).steps[(*match)[0]].reports || lineup.trace(1).steps[(*match)[1]].reports) {
      return *match;
    }
  }
  return std::nullopt;
}

Blame blame_at(const Lineup& lineup, const Checkpoint& at) {
  Blame blamed;
  blamed.site.distance = lineup.distance_at(at);
  blamed.site.rank = static_cast<int>(lineup.trace(0).rank);
  blamed.from_host = true;
  for (const int side : both_sides) {
    const Trace& trace = lineup.trace(side);
    const Series& series = lineup.series(side, at.pair);
    const std::set<Index> steps = authors_of(lineup, side, at);
    name_steps(trace, steps, side, blamed.site);
    const trace::Write* write = nullptr;
    if (!series.writes.empty()) write = &trace.writes[series.writes[std::max(at.to[side], 1U) - 1]];
    const trace::TracedArray& array =
        trace.arrays[write != nullptr ? write->array : series.arrays.front()];
    blamed.site.array[side] = array.name;
    if (steps.empty()) continue;
    blamed.from_host = blamed.from_host && !trace.kernel_of(*steps.rbegin()).is_launch();
    blamed.progress = 1.0 * trace.steps[*steps.begin()].launch / std::max(trace.launches, 1U);
  }
  return blamed;
}

}  // namespace

Blame blame(const Lineup& lineup, Index checkpoint) {
  return blame_at(lineup, lineup.checkpoints[checkpoint]);
}

Blame blame_nan(const Lineup& lineup, Index checkpoint) {
  Checkpoint at = lineup.checkpoints[checkpoint];
  for (const int side : both_sides) {
    const auto nans = [&](Index writes) { return lineup.state(side, at.pair, writes).nans; };
    Index write = at.from[side];
    while (write < at.to[side] && nans(write + 1) <= nans(write)) ++write;
    if (write == at.to[side]) continue;
    at.from[side] = write;
    at.to[side] = write + 1;
    at.step[side] = lineup.trace(side).writes[lineup.series(side, at.pair).writes[write]].step;
  }
  return blame_at(lineup, at);
}

Blame blame_suspect(const Lineup& lineup, Index checkpoint, std::vector<Finding>& findings) {
  const Checkpoint& at = lineup.checkpoints[checkpoint];
  Blame blamed = blame(lineup, checkpoint);
  Site& site = blamed.site;
  const std::optional<Match> reduction = last_reduction(lineup, at);
  const auto recorded = [&](int side) {
    return at.step[side] != none ? lineup.trace(side).steps[at.step[side]].recorded : none;
  };
  const auto numbers =
      reduction
          ? differing_argument({&lineup.trace(0), &lineup.trace(1)}, {recorded(0), recorded(1)},
                               lineup.pairs[at.pair].element, lineup.distance_at(at))
          : std::nullopt;
  if (numbers) {
    const std::string reader = site.kernel[1];
    for (const int side : both_sides)
      name_steps(lineup.trace(side), {(*reduction)[side]}, side, site);
    findings.push_back({FindingKind::through_scalar,
                        Effect::note,
                        {{"kernel", site.kernel[1]}, {"reader", reader}},
                        {{"a", (*numbers)[0]}, {"b", (*numbers)[1]}}});
    return blamed;
  }
  for (const int side : both_sides) {
    std::set<Index> steps = authors_of(lineup, side, at);
    add_feeders(lineup.sides[side], steps);
    name_steps(lineup.trace(side), steps, side, site);
    if (side == 0) continue;
    const std::vector<std::string> writers = unseen_writers(lineup, side, at, steps);
    if (writers.empty()) continue;
    findings.push_back(
        {FindingKind::after_temporaries, Effect::note, {{"kernels", join(writers)}}});
  }
  if (reduction && !(lineup.trace(0).on_gpu() && lineup.trace(1).on_gpu())) {
    findings.push_back({FindingKind::after_reduction,
                        Effect::note,
                        {{"kernel", lineup.trace(1).kernel_of((*reduction)[1]).name}}});
  }
  return blamed;
}

}  // namespace parity::programs
