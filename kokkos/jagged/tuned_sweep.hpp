// How a lane takes its asking row through the tile.
#pragma once

#include "kokkos/jagged/tuned_tile.hpp"

namespace parity::jagged::kokkos_side {

/// What a lane carries from tile to tile.
struct Asker {
  std::int64_t tick;  ///< where its row's next interval starts
  int intervals;      ///< that are left
  bool meets_itself;  ///< in the lane's first column
  Amounts sum[own_columns];
};

/// The lanes of a half-warp take the columns in different orders, so that no two meet in one.
KOKKOS_INLINE_FUNCTION int column_of(int lane, int own) {
  return lane % group_rows ^ own * row_lanes;
}

/// Even table rows come first, so that a row can meet itself only in a lane's first column.
KOKKOS_INLINE_FUNCTION int table_row_of(int column) {
  return column % row_lanes * own_columns + column / row_lanes;
}

/// Where a moment falls in one column. A position is a byte offset into the keys, which a load can
/// use as it is; an index would cost a multiplication at every step of a search.
struct Place {
  unsigned at;        ///< the last tick that is no later
  unsigned end;       ///< the end of the last interval that starts before the moment
  std::uint32_t key;  ///< the last that the search passed
};
inline constexpr unsigned down = sizeof(Tile::key[0]);

KOKKOS_INLINE_FUNCTION std::uint32_t key_at(const Tile& tile, unsigned position) {
  return *reinterpret_cast<const std::uint32_t*>(reinterpret_cast<const char*>(tile.key) +
                                                 position);
}

KOKKOS_INLINE_FUNCTION Amounts level_at(const Tile& tile, unsigned position) {
  return *reinterpret_cast<const Amounts*>(reinterpret_cast<const char*>(tile.level) +
                                           position / 8 * 16);
}

/// Equal keys leave the order open, so the times themselves decide. An interval that starts at the
/// moment only touches what ends there.
KOKKOS_INLINE_FUNCTION void settle(const Tile& tile, const Ticks& ticks, unsigned before,
                                   std::int64_t moment, Place& place) {
  const unsigned column = before % down / 8;
  const std::int64_t top = tile.next_extent[column].top - tile.count[column];
  // The top tick is never later than a moment in this tile, and nothing ends at it.
  for (unsigned at = place.at; at >= before && at >= down && key_at(tile, at) == place.key;
       at -= down) {
    const std::int64_t time = ticks.time[top + at / down];
    if (time > moment) place.at = at - down;
    if (time >= moment) place.end = at;
  }
}

/// Moves a lane's places on to `moment`. The searches are interleaved to hide each other's waits.
KOKKOS_INLINE_FUNCTION void seek(const Tile& tile, const Ticks& ticks, const Window& window,
                                 bool meets_itself, std::int64_t moment,
                                 Place (&places)[own_columns]) {
  const std::uint32_t key = window.key(moment);
  const auto advance = [&](int step) {
    bool moved = false;
    PARITY_UNROLL
    for (int own = 0; own < own_columns; ++own) {
      Place& place = places[own];
      const std::uint32_t probe = key_at(tile, place.at + step * down);
      // Selected, not branched on: a host could not predict it.
      const bool passed = probe <= key;
      place.at += passed ? step * down : 0;
      place.key = passed ? probe : place.key;
      moved |= passed;
    }
    return moved;
  };

  unsigned before[own_columns];
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) before[own] = places[own].at;
  while (advance(stride)) continue;
  PARITY_UNROLL
  for (int step = stride / 2; step > 0; step /= 2) advance(step);

  PARITY_UNROLL
  for (Place& place : places) place.end = place.at + down;
  if (places[0].key != key && places[1].key != key) return;

  // A row ties with itself at every step. A tick that shares its key with no other is the moment.
  if (meets_itself && places[1].key != key && key_at(tile, places[0].at - down) != key) {
    places[0].end = places[0].at;
    return;
  }
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) {
    if (places[own].key == key) settle(tile, ticks, before[own], moment, places[own]);
  }
}

/// A row's next interval, loaded ahead of the sweep.
struct Pending {
  std::int64_t start;
  std::int64_t stop;
  double previous;  ///< the value at its start
};

KOKKOS_INLINE_FUNCTION Pending load_pending(const Ticks& ticks, const Asker& asker) {
  if (asker.intervals == 0) return {never, never, 0};
  return {ticks.time[asker.tick], ticks.time[asker.tick + 1], ticks.value[asker.tick]};
}

/// Takes a lane's asking row as far as the horizon.
KOKKOS_INLINE_FUNCTION void sweep(const Tile& tile, const Ticks& ticks, int lane, Asker& asker,
                                  const Pending& pending) {
  const Window window = tile.stretch.window;
  auto [start, stop, previous] = pending;
  if (start > window.horizon) return;

  // Find where the first interval starts: at the top, if it comes from the last tile. Each later
  // one starts where the last one stopped.
  Place places[own_columns];
  Amounts from[own_columns];
  bool at_top = true;
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) {
    const unsigned top = 8 * column_of(lane, own) + 4 * (lane / group_rows % 2);
    places[own] = {top, top, Window::beyond};
    at_top &= window.key(start) < key_at(tile, top + down);
  }
  if (!at_top) seek(tile, ticks, window, asker.meets_itself, start, places);
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) from[own] = level_at(tile, places[own].at);

  // Take one difference for all that an interval overlaps.
  while (stop <= window.horizon) {
    const std::int64_t k = ++asker.tick;
    const Amounts tick{ticks.value[k], ticks.weight[k]};
    const std::int64_t next_stop = --asker.intervals > 0 ? ticks.time[k + 1] : never;
    seek(tile, ticks, window, asker.meets_itself, stop, places);
    const Amounts interval{tick.value - previous, tick.weight};
    PARITY_UNROLL
    for (int own = 0; own < own_columns; ++own) {
      const Amounts overlapped = difference(level_at(tile, places[own].end), from[own]);
      asker.sum[own] = add_products(asker.sum[own], interval, overlapped);
      from[own] = level_at(tile, places[own].at);
    }
    previous = tick.value;
    stop = next_stop;
  }
  if (asker.intervals == 0) return;

  // An interval that crosses the horizon takes its share here, and goes on in the next tile.
  const Amounts crossing{ticks.value[asker.tick + 1] - previous, ticks.weight[asker.tick + 1]};
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) {
    const int column = column_of(lane, own);
    const Amounts overlapped = difference(tile.level[tile.count[column]][column], from[own]);
    asker.sum[own] = add_products(asker.sum[own], crossing, overlapped);
  }
}

}  // namespace parity::jagged::kokkos_side
