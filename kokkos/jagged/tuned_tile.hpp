// The tuned kernel's tile: one stretch of time from 16 table rows, and how it is filled.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/jagged/plan.hpp"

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

/// Where a column's row lies in a tile.
struct alignas(16) Extent {
  std::int64_t top;  ///< the tick in slot 0
  int first;  ///< the slot of the row's first tick: at most 1, and -1 if it is above the tile
  int last;   ///< of its last tick: at most `tile_ticks`, and -1 if it has no interval
};

/// A tile's share of the segment.
struct Stretch {
  Window window;
  bool more;  ///< whether another tile follows
};

/// A column for each table row. A lane stays in its own columns, and so in its own banks, wherever
/// its searches lead. Each key is there twice, once for each half of a warp.
struct Tile {
  Amounts level[tile_ticks][group_rows];  ///< the value, and the weights' running sum
  Pack<std::uint32_t, 8> key[tile_ticks + stride][group_rows];
  std::int64_t first[group_rows];  ///< each row's first and last tick
  std::int64_t last[group_rows];
  Extent next_extent[group_rows];
  std::int64_t next_reach[group_rows];  ///< the time at the next tile's bottom
  int count[group_rows];                ///< intervals that end by the horizon
  // Kept here and not in registers, which the sweep needs.
  Stretch stretch;
  Stretch next_stretch;
  std::int64_t closing;  ///< of the segment
};

/// Notes where a column's next tile starts, and how far it will reach. The top is at least the tick
/// before the row's first.
KOKKOS_INLINE_FUNCTION void aim(Tile& tile, const Ticks& ticks, int column, std::int64_t top) {
  const std::int64_t ahead = tile.first[column] - top;
  const std::int64_t rest = tile.last[column] - top;
  const int last = rest <= ahead ? -1 : rest < tile_ticks ? static_cast<int>(rest) : tile_ticks;
  tile.next_extent[column] = {top, ahead < 0 ? -1 : static_cast<int>(ahead), last};
  tile.next_reach[column] = tile_ticks - 1 <= rest ? ticks.time[top + tile_ticks - 1] : never;
}

/// The next tile ends when the first column runs out, or with the segment.
KOKKOS_INLINE_FUNCTION void choose_horizon(Tile& tile) {
  std::int64_t reach = never;
  for (const std::int64_t time : tile.next_reach) reach = time < reach ? time : reach;
  const bool more = reach <= tile.closing;
  tile.next_stretch = {Window(tile.stretch.window.horizon, more ? reach : tile.closing), more};
}

/// A lane's share of the next tile: a tick in every `step` of one column. A warp takes four ticks
/// from each of eight columns, which suits both its loads and its stores.
struct Offer {
  static constexpr int step = lanes / group_rows;
  static constexpr int ticks = tile_ticks / step;
  static_assert(group_rows == 16 && step == 16 && tile_ticks % step == 0 && tile_ticks <= 128);

  KOKKOS_FUNCTION static int column(unsigned lane) { return lane % 8 + lane / 32 % 2 * 8; }
  /// Of its ticks, in their cache lines. Those of a half-warp differ, and so do their banks in L1.
  KOKKOS_FUNCTION static unsigned place_in_line(unsigned lane) {
    return (lane / 64 + lane) % 4 * 4 + (lane / 8 % 4 ^ lane / 4 % 2 * 2);
  }

  int first_slot;
  std::int64_t time[ticks];
  Amounts amounts[ticks];
};

/// Beyond both its ends a row goes on unchanged, so that no search need test for them.
KOKKOS_INLINE_FUNCTION Offer load_offer(const Tile& tile, const Ticks& ticks, int lane) {
  const Extent extent = tile.next_extent[Offer::column(lane)];
  Offer offer;
  offer.first_slot =
      static_cast<int>((Offer::place_in_line(lane) - extent.top) & (Offer::step - 1));
  const std::int64_t tick = extent.top + offer.first_slot;
  const int first = extent.first - offer.first_slot;
  const int last = extent.last - offer.first_slot;
  PARITY_UNROLL
  for (int k = 0; k < Offer::ticks; ++k) {
    // Only the top slots can come before the row, and the compiler cannot know that.
    const int below = k * Offer::step;
    const bool is_before = k == 0 && first > 0;
    const bool ends_interval = (k > 0 || first < 0) && below <= last;
    const int nearest = is_before ? first : below < last ? below : last;
    offer.time[k] = !is_before && below <= last ? ticks.time[tick + below] : never;
    offer.amounts[k] = {extent.last < 0 ? 0 : ticks.value[tick + nearest],
                        ends_interval ? ticks.weight[tick + below] : 0};
  }
  return offer;
}

KOKKOS_INLINE_FUNCTION void stage(Tile& tile, const Offer& offer, int lane) {
  const Window window = tile.next_stretch.window;
  PARITY_UNROLL
  for (int k = 0; k < Offer::ticks; ++k) {
    const int slot = offer.first_slot + k * Offer::step;
    const std::int64_t time = offer.time[k];
    const std::uint32_t key = time <= window.horizon ? window.key(time) : Window::beyond;
    tile.level[slot][Offer::column(lane)] = offer.amounts[k];
    tile.key[slot][Offer::column(lane)] = {{key, key}};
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
  aim(tile, ticks, column, tile.next_extent[column].top + count);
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
