#include "programs/lineup/side.hpp"

#include <iterator>
#include <utility>

#include "programs/lineup/stems.hpp"

namespace parity::programs {

Side::Side(const Trace& whole)
    : trace(&whole), series(whole.arrays.size()), series_of(series.size()) {
  for (Index array = 0; array < series.size(); ++array) {
    series[array].arrays = {array};
    series_of[array] = array;
  }
  for (Index write = 0; write < whole.writes.size(); ++write) {
    std::vector<Index>& writes = series[whole.writes[write].array].writes;
    previous.push_back(writes.empty() ? none : writes.back());
    writes.push_back(write);
  }
}

float shared_digits(const Sides& sides, const Both<Index>& writes) {
  constexpr float beyond_chance = 4;
  const auto state = [&](int side, Index write) -> const State& {
    return sides[side].trace->writes[write].state;
  };
  const float in_states = shared_digits(state(0, writes[0]), state(1, writes[1]));
  const Both<Index> before = {sides[0].previous[writes[0]], sides[1].previous[writes[1]]};
  if (in_states >= beyond_chance || before[0] == none || before[1] == none) return in_states;
  Both<double> change{};
  for (const int side : both_sides) {
    change[side] =
        state(side, writes[side]).sums.absolute - state(side, before[side]).sums.absolute;
  }
  const float in_changes = change[0] == 0 ? 0 : digits_at(std::abs(1 - change[1] / change[0]));
  return in_changes >= beyond_chance ? in_changes - 1 : in_states;
}

const State& Side::state(Index of, Index writes) const {
  static const State zeros;
  return writes == 0 ? zeros : trace->writes[series[of].writes[writes - 1]].state;
}

std::string Side::name(Index of) const {
  std::string names;
  for (const Index array : series[of].arrays) {
    names += (names.empty() ? "" : " + ") + trace->arrays[array].name;
  }
  return names;
}

std::optional<bool> Side::reaches(Index kernel, Index of) const {
  if (kernel == none || trace->kernels[kernel].reach.empty()) return std::nullopt;
  const std::vector<Index>& reach = trace->kernels[kernel].reach;
  return std::any_of(series[of].arrays.begin(), series[of].arrays.end(), [&](Index array) {
    return std::binary_search(reach.begin(), reach.end(), array);
  });
}

void Side::merge(Index into, Index from) {
  Series& kept = series[into];
  std::vector<Index> all;
  std::merge(kept.writes.begin(), kept.writes.end(), series[from].writes.begin(),
             series[from].writes.end(), std::back_inserter(all));
  kept.writes.clear();
  for (const Index write : all) {
    const bool copies = !kept.writes.empty() && trace->writes[kept.writes.back()].state.ordered ==
                                                    trace->writes[write].state.ordered;
    if (!copies) kept.writes.push_back(write);
  }
  for (const Index array : series[from].arrays) {
    kept.arrays.push_back(array);
    series_of[array] = into;
  }
  series[from] = {};
}

Index Side::split(Index from, const std::vector<Index>& writes) {
  if (split_series.empty()) {
    for (const trace::Write& write : trace->writes) split_series.push_back(series_of[write.array]);
  }
  const auto added = static_cast<Index>(series.size());
  std::vector<Index> rest;
  std::set_difference(series[from].writes.begin(), series[from].writes.end(), writes.begin(),
                      writes.end(), std::back_inserter(rest));
  series[from].writes = std::move(rest);
  split_arrays.insert(series[from].arrays.begin(), series[from].arrays.end());
  series.push_back({series[from].arrays, writes});
  for (const Index of : {from, added}) {
    Index before = none;
    for (const Index write : series[of].writes) {
      split_series[write] = of;
      previous[write] = std::exchange(before, write);
    }
  }
  return added;
}

bool Lineup::is_freed(const Checkpoint& at, Index pair) const {
  for (const int side : both_sides) {
    if (at.step[side] == none) continue;
    for (const Index array : series(side, pair).arrays) {
      if (trace(side).arrays[array].released > trace(side).steps[at.step[side]].recorded)
        return false;
    }
  }
  return true;
}

bool Lineup::can_read(const Checkpoint& at, Index pair) const {
  Both<std::optional<bool>> reaches;
  for (const int side : both_sides) {
    reaches[side] = sides[side].reaches(kernel_at(side, at), pairs[pair].series[side]);
  }
  return reaches[0].value_or(false) || reaches[1].value_or(false) || (!reaches[0] && !reaches[1]);
}

Sides sides_of(const Trace& a, const Trace& b) {
  Sides sides = {Side(a), Side(b)};
  const Both<std::vector<std::string>> stems = kernel_stems({&a, &b});
  for (const int side : both_sides) sides[side].stems = stems[side];
  return sides;
}

}  // namespace parity::programs
