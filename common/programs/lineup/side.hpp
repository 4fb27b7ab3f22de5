// What the stages of a comparison of two traces pass to one another.
#pragma once

#include <set>

#include "parity/programs.hpp"
#include "programs/lineup/distance.hpp"

namespace parity::programs {

using trace::Trace;
using Index = std::uint32_t;

inline constexpr Both<int> both_sides = {0, 1};

/// The states of one array; of several, where the other program uses one for them all; or those
/// that serve one purpose, where the other program has an array for each.
struct Series {
  std::vector<Index> arrays;
  std::vector<Index> writes;
  Index pair = none;
};

/// One trace, with its writes sorted by array.
struct Side {
  explicit Side(const Trace& whole);

  const trace::TracedArray& array_of(Index of) const {
    return trace->arrays[series[of].arrays.front()];
  }
  Index series_written(Index write) const {
    return split_series.empty() ? series_of[trace->writes[write].array] : split_series[write];
  }
  Index pair_written(Index write) const { return series[series_written(write)].pair; }
  /// After that many of the series' writes. Every array begins as zeros.
  const State& state(Index of, Index writes) const;
  std::string name(Index of) const;
  /// Whether a kernel's arguments lead to the series, if that is known.
  std::optional<bool> reaches(Index kernel, Index of) const;
  bool is_split(Index array) const { return split_arrays.count(array) > 0; }
  /// Moves one series into another, leaving out what only copies between them.
  void merge(Index into, Index from);
  /// Moves some of a series' writes to a new one, and gives that. No merge may follow.
  Index split(Index from, const std::vector<Index>& writes);

  const Trace* trace;
  std::vector<Series> series;
  std::vector<Index> series_of;     ///< by array
  std::vector<Index> previous;      ///< by write: the one before it to the same array
  std::vector<Index> split_series;  ///< by write, once any series has been split
  std::set<Index> split_arrays;
  std::vector<std::string> stems;  ///< by kernel: what its name may share with its partner's
};
using Sides = Both<Side>;

Sides sides_of(const Trace& a, const Trace& b);

/// The digits that two writes share: in what they leave or, since a margin that only one side fills
/// can hide that, in what they change.
float shared_digits(const Sides& sides, const Both<Index>& writes);

/// Two steps that do the same work.
using Match = Both<Index>;

struct ArrayPair {
  Both<Index> series;
  Element element = Element::f64;  ///< the coarser of the two
  bool by_position = false;        ///< whether their layouts are known to agree
};

/// A moment at which two paired arrays should hold the same.
struct Checkpoint {
  Index pair;
  Both<Index> from;  ///< how many of its writes each series had made at the last checkpoint
  Both<Index> to;
  Both<Index> step;  ///< `none` for a side that has no part in it
};

/// Two traces, lined up.
struct Lineup {
  Sides sides;
  std::vector<Match> matches;
  std::vector<ArrayPair> pairs;
  std::vector<Checkpoint> checkpoints;

  const Trace& trace(int side) const { return *sides[side].trace; }
  const Series& series(int side, Index pair) const {
    return sides[side].series[pairs[pair].series[side]];
  }
  const State& state(int side, Index pair, Index writes) const {
    return sides[side].state(pairs[pair].series[side], writes);
  }
  const State& state(int side, const Checkpoint& at) const {
    return state(side, at.pair, at.to[side]);
  }
  const State& last_state(int side, Index pair) const {
    return state(side, pair, static_cast<Index>(series(side, pair).writes.size()));
  }
  double distance_at(const Checkpoint& at) const {
    return distance(state(0, at), state(1, at), pairs[at.pair].element, pairs[at.pair].by_position);
  }
  bool rewrites_most(const Checkpoint& at) const {
    return placed_distance(state(0, at.pair, at.from[0]), state(0, at)) > 0.3;
  }
  Index kernel_at(int side, const Checkpoint& at) const {
    return at.step[side] != none ? trace(side).steps[at.step[side]].kernel : none;
  }
  /// Whether either kernel's arguments lead to the pair. True if that is not known.
  bool can_read(const Checkpoint& at, Index pair) const;
  /// Whether both programs have freed the pair for good by then.
  bool is_freed(const Checkpoint& at, Index pair) const;
  /// The same for every checkpoint of one pair that the same two kernels write.
  std::uint64_t site_of(const Checkpoint& at) const {
    return (at.pair * 0x9e3779b97f4a7c15U + kernel_at(0, at)) * 0xc2b2ae3d27d4eb4fU +
           kernel_at(1, at);
  }
};

}  // namespace parity::programs
