// The tile of the tuned kernel, and how one pair of rows moves through it.
#pragma once

#include "jagged/plan.hpp"

namespace parity::jagged::cuda_side {

#ifndef STRIDE
#define STRIDE 8
#endif
// A search strides this far and then halves. Most intervals span fewer table ticks.
inline constexpr int stride = STRIDE;

struct Cell {
  std::int64_t time;  ///< `never` past a column's end
  double value;
  double weight;  ///< the running sum down the column
};

/// A column for each table row. A thread stays in its own column, and so in its own banks,
/// wherever its search leads.
struct Tile {
  Cell cell[(tile_ticks + stride) * group_rows];
  std::int64_t first[group_rows];  ///< the tick that is to be staged at the top
  std::int64_t last[group_rows];   ///< the segment's last tick
  int count[group_rows];           ///< intervals that end by the horizon
  bool more;                       ///< whether another tile follows
};
inline constexpr int down = group_rows;

struct Ticks {
  const std::int64_t* offset;
  const std::int64_t* time;
  const double* value;
  const double* weight;
};

/// How far one asking row has come against one table row.
struct Pair {
  std::int64_t tick;  ///< where its next interval starts
  int intervals;      ///< that are left
  Amounts sum;
};

/// The last of the ticks `first` to `last` that is no later than `moment`, or else `first`.
__device__ inline std::int64_t tick_at(const std::int64_t* time, std::int64_t first,
                                       std::int64_t last, std::int64_t moment) {
  while (first < last) {
    const std::int64_t middle = last - (last - first) / 2;
    if (time[middle] <= moment) {
      first = middle;
    } else {
      last = middle - 1;
    }
  }
  return first;
}

/// Moves `at` down to the last tick that is no later than `moment`. Keeping the low half of its
/// time in `bits` rules out a tie without another load.
__device__ inline void seek(const Cell*& at, std::uint32_t& bits, std::int64_t moment) {
  std::int64_t probe = at[stride * down].time;
  for (; probe <= moment; probe = at[stride * down].time) {
    at += stride * down;
    bits = static_cast<std::uint32_t>(probe);
  }
  PARITY_UNROLL
  for (int step = stride / 2; step > 0; step /= 2) {
    probe = at[step * down].time;
    if (probe > moment) continue;
    at += step * down;
    bits = static_cast<std::uint32_t>(probe);
  }
}

/// Takes `end` back over the intervals that start at `stop`, and so only touch what ends there.
__device__ inline const Cell* without_touching(const Cell* start, const Cell* end,
                                               std::int64_t stop) {
  while (end != start && end[-down].time == stop) end -= down;
  return end;
}

__device__ inline Amounts level(const Cell* cell) { return {cell->value, cell->weight}; }

/// Adds every overlap of the pair's asking row with one column.
__device__ inline void sweep(const Tile& tile, int column, const Ticks& ticks, Pair& pair) {
  if (tile.count[column] == 0 || pair.intervals == 0) return;
  const Cell* bottom = &tile.cell[tile.count[column] * down + column];
  const std::int64_t tile_end = bottom->time;
  const std::int64_t* time = ticks.time + pair.tick;
  const double* value = ticks.value + pair.tick;
  const double* weight = ticks.weight + pair.tick;
  const std::int64_t start = time[0];
  std::int64_t stop = time[1];
  double previous = value[0];
  if (start >= tile_end) return;

  // Find where the first interval starts. Each later one starts where the last one stopped.
  const Cell* at = &tile.cell[column];
  while (at[down].time <= start) at += down;
  auto bits = static_cast<std::uint32_t>(at->time);
  Amounts from = level(at);

  // Take one difference for all that an interval overlaps.
  int left = pair.intervals;
  while (stop < tile_end) {
    const Amounts own{*++value, *++weight};
    ++time;
    const std::int64_t next_stop = --left > 0 ? time[1] : never;
    const Cell* before = at;
    seek(at, bits, stop);
    const Cell* end = at + down;
    if (bits == static_cast<std::uint32_t>(stop)) end = without_touching(before, end, stop);
    pair.sum =
        add_products(pair.sum, {own.value - previous, own.weight}, difference(level(end), from));
    from = level(at);
    previous = own.value;
    stop = next_stop;
  }

  // An interval that reaches the tile's end takes the rest, and goes on in the next tile.
  if (left > 0) {
    const Cell* end = without_touching(at, bottom, stop);
    pair.sum =
        add_products(pair.sum, {value[1] - previous, weight[1]}, difference(level(end), from));
  }
  pair.tick += pair.intervals - left;
  pair.intervals = left;
}

}  // namespace parity::jagged::cuda_side
