// A write that differs by far more than rounding explains is a jump. It starts a spread, or joins
// one that its kernel could have read. The suspect is the origin of the first spread that matters.
#include "programs/blame/suspect.hpp"

#include <map>

#include "programs/blame/noise.hpp"

namespace parity::programs {
namespace {

// How many times the expected distance is too much.
constexpr double jump_at_new_site = 1000;
constexpr double jump_at_known_site = 100;
constexpr double jump_in_spread = 10;

/// The writes that are put down to one jump.
struct Spread {
  Index origin;
  Index other_origin = none;
  Index arrays = 0;
  Index arrays_kept = 0;  ///< that no later spread has taken over
  Index writes = 0;
  Index origin_runs = 0;
  /// Whether it differs only in cells that one side leaves at zero, such as a halo.
  bool in_margins = true;
};

/// An array that a spread has reached, with the checkpoints of its writes.
struct Reached {
  Index spread;
  Index first;
  Index latest;
};

/// A jump that was put down to the rounding of an input, laid bare by a subtraction.
struct Cancellation {
  Index checkpoint;
  double distance;
  double rounding;
};

class SuspectFinder {
 public:
  SuspectFinder(const Lineup& lineup, const Scatter& scatter)
      : lineup_(lineup), all_(lineup.checkpoints), scatter_(scatter), noise_(lineup) {}

  Suspicion find() {
    for (Index number = 0; number < all_.size(); ++number) {
      if (!fills_table(all_[number])) examine(number);
    }
    Suspicion suspicion;
    for (const Spread& spread : spreads_) {
      if (spread.origin < suspicion.suspect && matters(spread))
        suspicion = {spread.origin, spread.other_origin};
    }
    return suspicion;
  }

 private:
  bool is_by_kernel(const Checkpoint& at) const {
    return std::any_of(both_sides.begin(), both_sides.end(), [&](int side) {
      return at.step[side] != none && lineup_.trace(side).kernel_of(at.step[side]).is_launch();
    });
  }

  /// A port is free to order its tables of indices otherwise.
  bool fills_table(const Checkpoint& at) const {
    return lineup_.pairs[at.pair].element == Element::integer && !is_by_kernel(at);
  }

  double scatter_at(const Checkpoint& at) const {
    double scatter = 0;
    for (const int side : both_sides) {
      if (scatter_[side].empty() || at.to[side] == 0) continue;
      scatter = std::max<double>(
          scatter, scatter_[side][lineup_.series(side, at.pair).writes[at.to[side] - 1]]);
    }
    return scatter;
  }

  bool is_in_margin(const Checkpoint& at) const {
    const State& a = lineup_.state(0, at);
    const State& b = lineup_.state(1, at);
    const double share = std::abs(1.0 * a.count - b.count) / std::max({a.count, b.count, 1U});
    const double distance = unplaced_distance(a, b);
    return share > 0 && share < 0.5 && distance < 100 * share && share < 100 * distance;
  }

  bool can_explain(const Reached& array, const Checkpoint& at) {
    const Spread& spread = spreads_[array.spread];
    const Index last_clean = noise_.site(at).last_run;
    // A kernel that has run unharmed beside a difference does not get its own from there.
    const Index since =
        spread.arrays == 1 && spread.origin_runs >= runs_to_know ? spread.origin : array.latest;
    if (last_clean != none && last_clean > since) return false;
    // Values also travel through the host, as the results of reductions.
    return lineup_.can_read(at, all_[array.first].pair) ||
           (!spread.in_margins && last_clean != none);
  }

  /// The spread that best explains a checkpoint: its array's own, else the earliest, margins last.
  Index source_of(const Checkpoint& at) {
    if (const auto own = reached_.find(at.pair); own != reached_.end()) {
      const Spread& spread = spreads_[own->second.spread];
      if (!spread.in_margins && (spread.arrays > 1 || can_explain(own->second, at)))
        return own->second.spread;
    }
    Index best = none;
    const auto rank = [&](Index spread) { return std::pair(spreads_[spread].in_margins, spread); };
    for (const auto& [pair, array] : reached_) {
      if (all_[array.first].step != at.step && (best == none || rank(array.spread) < rank(best)) &&
          can_explain(array, at)) {
        best = array.spread;
      }
    }
    return best;
  }

  /// Starts a new spread if `source` is `none`.
  void join(Index number, Index source) {
    const Checkpoint& at = all_[number];
    if (const auto old = reached_.find(at.pair);
        old != reached_.end() && old->second.spread != source) {
      --spreads_[old->second.spread].arrays_kept;
      reached_.erase(old);
    }
    if (source == none) {
      source = spreads_.size();
      spreads_.push_back({number});
    }
    Spread& spread = spreads_[source];
    const bool is_new = reached_.try_emplace(at.pair, Reached{source, number, number}).second;
    reached_[at.pair].latest = number;
    spread.arrays += is_new ? 1 : 0;
    spread.arrays_kept += is_new ? 1 : 0;
    ++spread.writes;
    if (lineup_.site_of(at) == lineup_.site_of(all_[spread.origin])) ++spread.origin_runs;
    if (!spread.in_margins) return;
    spread.in_margins = is_in_margin(at);
    // A margin may be harmless, and its first reader wrong.
    if (is_new && spread.writes > 1 && spread.other_origin == none && noise_.site(at).runs == 0)
      spread.other_origin = number;
  }

  /// Rounding that a subtraction laid bare cannot come back into the same inputs far larger.
  bool disproves_cancellation(Index number, double distance) {
    const auto found = cancellations_.extract(all_[number].pair);
    if (!found) return false;
    const Cancellation& earlier = found.mapped();
    const Index pair = all_[earlier.checkpoint].pair;
    if (distance <= jump_at_new_site * earlier.rounding ||
        distance > jump_in_spread * earlier.distance || reached_.count(pair) > 0 ||
        !lineup_.can_read(all_[number], pair)) {
      return false;
    }
    join(earlier.checkpoint, none);
    join(number, reached_.at(pair).spread);
    return true;
  }

  void examine(Index number) {
    const Checkpoint& at = all_[number];
    const double distance = lineup_.distance_at(at);
    if (disproves_cancellation(number, distance)) return;
    const double level = std::max(noise_.level(at), scatter_at(at));
    std::map<Index, double> cancelling;
    if (distance > std::max(noise_.floor(at), jump_in_spread * level)) {
      const Index source = source_of(at);
      const bool is_known = noise_.site(at).runs >= runs_to_know;
      const bool is_large = distance > (is_known ? jump_at_known_site : jump_at_new_site) * level;
      if (is_large) cancelling = noise_.cancelling_inputs(at, distance);
      // A margin says little, so it takes a whole jump to join one.
      if ((is_large && cancelling.empty()) || (source != none && !spreads_[source].in_margins))
        return join(number, source);
    }
    if (!noise_.has_vanished(at)) {
      for (const auto& [input, rounding] : cancelling)
        cancellations_[input] = {number, distance, rounding};
    }
    noise_.accept(number, distance, !cancelling.empty());
  }

  /// Whether a lone array's difference is in a result: the host reads it, or little else follows.
  bool is_result(const Spread& spread) const {
    constexpr Index few = 2;
    const Checkpoint& origin = all_[spread.origin];
    const auto is_other = [&](const Checkpoint& at) {
      return at.pair != origin.pair && at.step != origin.step;
    };
    const auto others = std::count_if(all_.begin() + spread.origin, all_.end(), is_other);
    bool downloaded = false;
    for (const int side : both_sides) {
      if (origin.step[side] == none) continue;
      for (const Index array : lineup_.series(side, origin.pair).arrays) {
        const Index step = lineup_.trace(side).arrays[array].last_download;
        downloaded = downloaded || (step != none && step >= origin.step[side]);
      }
    }
    return (is_by_kernel(origin) || spread.writes > 1) &&
           (downloaded || others <= few || spread.writes > others);
  }

  bool matters(const Spread& spread) const {
    if (spread.arrays_kept == 0) return false;
    // Buffers that take turns are one pair, so a second write to it is to another array.
    const Index pair = all_[spread.origin].pair;
    const bool in_turns = spread.writes > 1 && (lineup_.series(0, pair).arrays.size() > 1 ||
                                                lineup_.series(1, pair).arrays.size() > 1);
    return ((spread.arrays > 1 || in_turns) && !spread.in_margins) || is_result(spread);
  }

  const Lineup& lineup_;
  const std::vector<Checkpoint>& all_;
  const Scatter& scatter_;
  Noise noise_;
  std::vector<Spread> spreads_;
  std::map<Index, Reached> reached_;             ///< by pair
  std::map<Index, Cancellation> cancellations_;  ///< by input, until that is written
};

}  // namespace

Suspicion find_suspect(const Lineup& lineup, const Scatter& scatter) {
  return SuspectFinder(lineup, scatter).find();
}

}  // namespace parity::programs
