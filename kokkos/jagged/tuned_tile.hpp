// The tuned kernel's tile: one stretch of time from 16 table rows, and how it is filled.
#pragma once

#include "jagged/plan.hpp"
#include "kokkos/support.hpp"

namespace parity::jagged::kokkos_side {

// A search strides this far and then halves. Most intervals span fewer table ticks.
inline constexpr int stride = 8;
// A lane takes one asking row through two columns, so that each tick it loads serves twice.
inline constexpr int own_columns = 2;
inline constexpr int row_lanes = group_rows / own_columns;
inline constexpr int lanes = asking_rows * row_lanes;

struct Ticks {
  const std::int64_t* offset;
  const std::int64_t* time;
  const double* value;
  const double* weight;
};

/// A column for each table row. A lane stays in its own columns, and so in its own banks, wherever
/// its searches lead. Each key is there twice, once for each half of a warp.
struct Tile {
  Amounts level[tile_ticks][group_rows];  ///< the value, and the weights' running sum
  Pack<std::uint32_t, 8> key[tile_ticks + stride][group_rows];
  std::int64_t first[group_rows];  ///< each row's first and last tick
  std::int64_t last[group_rows];
  std::int64_t next_top[group_rows];    ///< the tick at the top of the next tile
  std::int64_t next_reach[group_rows];  ///< the time at its bottom
  int count[group_rows];                ///< intervals that end by the horizon
  int itself[group_rows];               ///< which asking row is the same row, if any
  // Kept here and not in registers, which the sweep needs.
  Window window;
  std::int64_t closing;  ///< of the segment
  bool more;             ///< whether another tile follows
};

/// Notes where a column's next tile starts, and how far it will reach.
KOKKOS_INLINE_FUNCTION void aim(Tile& tile, const Ticks& ticks, int column, std::int64_t top) {
  const std::int64_t bottom = top + tile_ticks - 1;
  tile.next_top[column] = top;
  tile.next_reach[column] = bottom <= tile.last[column] ? ticks.time[bottom] : never;
}

/// The earliest time at which a column runs out.
KOKKOS_INLINE_FUNCTION std::int64_t reach_of(const Tile& tile) {
  std::int64_t reach = never;
  for (const std::int64_t time : tile.next_reach) reach = time < reach ? time : reach;
  return reach;
}

/// Beyond both its ends a row goes on unchanged, so that no search need test for them.
KOKKOS_INLINE_FUNCTION void stage(Tile& tile, const Ticks& ticks, const Window& window, int lane) {
  // A warp takes four ticks from each of eight rows, which suits both its loads and its stores.
  constexpr int step = lanes / group_rows;
  static_assert(group_rows == 16 && lanes % 64 == 0 && tile_ticks % step == 0 && tile_ticks <= 128);
  const int column = lane % 8 + lane / 32 % 2 * 8;
  const int first_slot = lane / 8 % 4 + lane / 64 * 4;
  const std::int64_t top = tile.next_top[column];
  // The row's ends as slots, so that each slot's tests take 32 bits. The top is at least first - 1.
  const bool is_empty = tile.first[column] >= tile.last[column];
  const std::int64_t rest = tile.last[column] - top;
  const int first = tile.first[column] < top ? -1 : static_cast<int>(tile.first[column] - top);
  const int last = is_empty ? -1 : rest < tile_ticks ? static_cast<int>(rest) : tile_ticks;
  PARITY_UNROLL
  for (int base = 0; base < tile_ticks; base += step) {
    const int slot = base + first_slot;
    const std::int64_t source = top + (slot < first ? first : slot < last ? slot : last);
    const std::int64_t time = slot <= last ? ticks.time[source] : never;
    const double value = is_empty ? 0 : ticks.value[source];
    const double weight = first < slot && slot <= last ? ticks.weight[source] : 0;
    const std::uint32_t key = time <= window.horizon ? window.key(time) : Window::beyond;
    tile.level[slot][column] = {value, weight};
    tile.key[slot][column] = {{key, key}};
  }
}

/// Finds the column's last tick by the horizon.
KOKKOS_INLINE_FUNCTION void cut_column(Tile& tile, const Ticks& ticks, int column) {
  int count = 0;
  for (int step = 64; step > 0; step /= 2) {
    const int slot = count + step;
    if (slot < tile_ticks && tile.key[slot][column].element[0] != Window::beyond) count = slot;
  }
  tile.count[column] = count;
  aim(tile, ticks, column, tile.next_top[column] + count);
}

/// Turns the column's weights into running sums.
KOKKOS_INLINE_FUNCTION void sum_column(Tile& tile, int column) {
  double running = tile.level[0][column].weight = 0;
  for (int slot = 1; slot < tile_ticks; ++slot) {
    running += tile.level[slot][column].weight;
    tile.level[slot][column].weight = running;
  }
}

}  // namespace parity::jagged::kokkos_side
