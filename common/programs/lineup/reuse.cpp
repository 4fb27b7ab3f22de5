// A write's purpose is learnt from the early values, and then told from its kernel and its turn,
// since later values may be wrong.
#include "programs/lineup/reuse.hpp"

#include <map>

namespace parity::programs {
namespace {

constexpr Index writes_weighed = 48;
/// One kernel may serve each of three directions, in an order that alternates.
constexpr Index most_turns = 6;

/// Position counts too, since x and y are mirror images in a symmetric problem.
float closest_digits(const State& state, const Side& side, Index series) {
  constexpr float in_place = 3;
  float best = 0;
  const std::size_t states =
      std::min<std::size_t>(side.series[series].writes.size(), writes_weighed);
  for (Index at = 1; at <= states && state.count > 0; ++at) {
    const State& other = side.state(series, at);
    best = std::max(
        best, shared_digits(state, other) + (placed_distance(state, other) < 1e-3 ? in_place : 0));
  }
  return best;
}

class Splitter {
 public:
  Splitter(Lineup& lineup, int side)
      : lineup_(lineup), side_(side), own_(lineup.sides[side]), other_(lineup.sides[1 - side]) {
    std::vector<Index> launches(own_.trace->kernels.size());
    turns_.reserve(own_.trace->steps.size());
    for (const trace::Step& step : own_.trace->steps) turns_.push_back(launches[step.kernel]++);
  }

  void split(Index pair, Index lone) {
    const Index buffer = lineup_.pairs[pair].series[side_];
    const Index partner = lineup_.pairs[pair].series[1 - side_];
    if (!may_serve_both(buffer, partner, lone)) return;
    const std::vector<Index> writes = writes_like(lone, buffer, partner);
    if (writes.empty()) return;
    ArrayPair added = lineup_.pairs[pair];
    added.series[side_] = own_.split(buffer, writes);
    added.series[1 - side_] = lone;
    for (const int side : both_sides)
      lineup_.sides[side].series[added.series[side]].pair = lineup_.pairs.size();
    lineup_.pairs.push_back(added);
  }

 private:
  bool may_serve_both(Index buffer, Index partner, Index lone) const {
    const std::size_t lone_writes = other_.series[lone].writes.size();
    const trace::TracedArray& first = other_.array_of(partner);
    const trace::TracedArray& second = other_.array_of(lone);
    return lone_writes > 0 && first.element == second.element && first.bytes / 2 < second.bytes &&
           second.bytes / 2 < first.bytes &&
           own_.series[buffer].writes.size() >
               other_.series[partner].writes.size() + lone_writes / 2;
  }

  /// A write's kernel, and which of so many turns its launch is.
  Both<Index> role_of(Index write, Index turns) const {
    const Index step = own_.trace->writes[write].step;
    return {own_.trace->steps[step].kernel, turns_[step] % turns};
  }

  /// None, unless the buffer's writes fall cleanly into some like `lone`'s and some like
  /// `partner`'s.
  std::vector<Index> writes_like(Index lone, Index buffer, Index partner) const {
    constexpr float clear_lead = 2.5;
    const std::vector<Index>& all = own_.series[buffer].writes;
    std::map<Index, bool> is_like_lone;
    Both<Index> votes{};
    for (Index at = 0; at < std::min<std::size_t>(all.size(), writes_weighed); ++at) {
      const State& state = own_.trace->writes[all[at]].state;
      const float lead =
          closest_digits(state, other_, lone) - closest_digits(state, other_, partner);
      if (std::abs(lead) < clear_lead) continue;
      is_like_lone[all[at]] = lead > 0;
      ++votes[lead > 0 ? 1 : 0];
    }
    if (std::min(votes[0], votes[1]) < 2) return {};
    for (Index turns = 1; turns <= most_turns; ++turns) {
      std::map<Both<Index>, bool> roles;
      const auto fits = [&](const std::pair<const Index, bool>& vote) {
        return roles.try_emplace(role_of(vote.first, turns), vote.second).first->second ==
               vote.second;
      };
      if (!std::all_of(is_like_lone.begin(), is_like_lone.end(), fits)) continue;
      std::vector<Index> writes;
      std::copy_if(all.begin(), all.end(), std::back_inserter(writes),
                   [&](Index write) { return roles[role_of(write, turns)]; });
      return writes;
    }
    return {};
  }

  Lineup& lineup_;
  int side_;
  Side& own_;
  const Side& other_;
  std::vector<Index> turns_;  ///< by step: how often its kernel has run before
};

}  // namespace

void split_reused(Lineup& lineup, const std::vector<Both<Index>>& given) {
  const auto is_given = [&](int side, Index series) {
    return std::any_of(given.begin(), given.end(),
                       [&](const Both<Index>& arrays) { return arrays[side] == series; });
  };
  const auto pairs = static_cast<Index>(lineup.pairs.size());
  for (const int side : both_sides) {
    Splitter splitter(lineup, side);
    const std::vector<Series>& others = lineup.sides[1 - side].series;
    for (Index lone = 0; lone < others.size(); ++lone) {
      if (others[lone].writes.empty() || is_given(1 - side, lone)) continue;
      for (Index pair = 0; pair < pairs && others[lone].pair == none; ++pair) {
        if (!is_given(side, lineup.pairs[pair].series[side])) splitter.split(pair, lone);
      }
    }
  }
}

}  // namespace parity::programs
