// How tuned's stage=membership divides a row, which fixes the order of the row's sum.
//
// A row consists of items: 16-byte packs if it is a whole number of them, else single numbers.
// It has the fewest lanes, a power of two, that leaves each at most `lane_bytes`, up to
// `most_lanes`. Item i goes to lane i mod lanes. A lane adds its numbers in rising order, and the
// lanes' sums are added from first to last.
#pragma once

#include <algorithm>

#include "scenarios/fcm/contract.hpp"

namespace parity::fcm {

inline constexpr int lane_bytes = 128;
template <class Real>
inline constexpr int most_lanes = 8 * static_cast<int>(sizeof(Real));

// At least four rows of `most_lanes` in f32, so that every tile starts on a pack.
inline constexpr int tile_threads = 128;
inline constexpr int lane_packs = lane_bytes / 16;
// One pack more than each thread loads leaves room to pad the rows.
inline constexpr int staged_packs = tile_threads * (lane_packs + 1);
// Blocks on a multiprocessor. More would fit, but their shared memory comes out of the L1 cache,
// which the loads in flight need.
inline constexpr int resident_tiles = 8;

struct RowLayout {
  int clusters;
  int items;      ///< in a row
  int stride;     ///< items from one staged row to the next
  int lane_bits;  ///< a row has 2^lane_bits lanes
  int tile_rows;
  int inverse_items;  ///< 2^20 / items, rounded up, which divides a tile's indices exactly
  bool packed;
  bool fits_tile;
};

template <class Real>
RowLayout row_layout(int clusters) {
  const int row_bytes = clusters * static_cast<int>(sizeof(Real));
  RowLayout layout{};
  layout.clusters = clusters;
  layout.packed = clusters % Pack<Real>::size == 0;
  layout.items = layout.packed ? clusters / Pack<Real>::size : clusters;
  layout.inverse_items = divide_up(1 << 20, layout.items);
  layout.fits_tile = row_bytes <= most_lanes<Real> * lane_bytes;

  int lanes = 1;
  for (; lanes < most_lanes<Real> && lanes * lane_bytes < row_bytes; lanes *= 2) ++layout.lane_bits;
  // Eight neighbouring threads read packs together. An odd number a lane spreads their rows over
  // all the banks.
  const bool padded = layout.packed && lanes < 8;
  layout.stride = padded ? (divide_up(layout.items, lanes) | 1) * lanes : layout.items;

  int rows_per_thread = std::max(1, lane_bytes / row_bytes);
  if (padded) rows_per_thread = std::clamp((lane_packs + 1) / layout.stride, 1, rows_per_thread);
  layout.tile_rows = tile_threads / lanes * rows_per_thread;
  return layout;
}

// The three steps of a row, for a number and for a pack.

template <class Real>
PARITY_FUNCTION Real smaller(Real nearest, Pack<Real> distances) {
  PARITY_UNROLL
  for (const Real distance : distances.element) nearest = smaller(nearest, distance);
  return nearest;
}

template <class Real>
PARITY_FUNCTION Real add_closeness(Real& sum, Real nearest, Real distance) {
  const Real weight = closeness(nearest, distance);
  sum += weight;
  return weight;
}

template <class Real>
PARITY_FUNCTION Pack<Real> add_closeness(Real& sum, Real nearest, Pack<Real> pack) {
  PARITY_UNROLL
  for (Real& number : pack.element) number = add_closeness(sum, nearest, number);
  return pack;
}

template <class Real>
PARITY_FUNCTION Pack<Real> operator*(Pack<Real> pack, Real scale) {
  PARITY_UNROLL
  for (Real& number : pack.element) number *= scale;
  return pack;
}

}  // namespace parity::fcm
