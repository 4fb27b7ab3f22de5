// A tile of whole rows moves through shared memory in 16-byte packs, and each row is normalised
// there with one division an element.
#pragma once

#include <type_traits>

#include "parity/cuda.hpp"
#include "scenarios/fcm/rows.hpp"

namespace parity::fcm::cuda {

/// One lane's items of a row: first, first + step, ... below end. `d` and `u` may be the same.
template <class Real, class Item>
struct Lane {
  const Item* d;
  Item* u;
  int first;
  int step;
  int end;

  __device__ Real nearest() const {
    Real least = HUGE_VALF;
    for (int i = first; i < end; i += step) least = smaller(least, d[i]);
    return least;
  }
  __device__ Real weigh(Real row_nearest) const {
    Real sum = 0;
    for (int i = first; i < end; i += step) u[i] = add_closeness(sum, row_nearest, d[i]);
    return sum;
  }
  __device__ void normalise(Real row_sum) const {
    const Real scale = 1 / row_sum;
    for (int i = first; i < end; i += step) u[i] = u[i] * scale;
  }
};

template <class Real, class Item>
__device__ void normalise_narrow_rows(Item* tile, int rows, int items, int stride) {
  // Give each thread whole rows, which needs no barrier.
  for (int row = threadIdx.x; row < rows; row += tile_threads) {
    const Lane<Real, Item> lane{&tile[row * stride], &tile[row * stride], 0, 1, items};
    lane.normalise(lane.weigh(lane.nearest()));
  }
}

template <class Real, class Item>
__device__ void normalise_wide_rows(const Item* d, Item* u, int rows, const RowLayout& layout) {
  __shared__ Real nearests[tile_threads];
  __shared__ Real sums[tile_threads];
  const int lanes = 1 << layout.lane_bits;
  const int thread = threadIdx.x;
  const int row = thread >> layout.lane_bits;
  const bool has_row = row < rows;
  const Lane<Real, Item> lane{d + row * layout.stride, u + row * layout.stride,
                              thread & (lanes - 1), lanes, layout.items};

  // Find each lane's least distance.
  if (has_row) nearests[thread] = lane.nearest();
  __syncthreads();

  // Weigh each distance against the least of its row.
  if (has_row) {
    Real nearest = HUGE_VALF;
    for (int i = 0; i < lanes; ++i) nearest = smaller(nearest, nearests[row * lanes + i]);
    sums[thread] = lane.weigh(nearest);
  }
  __syncthreads();

  // Divide the weights by the sum of their row.
  if (has_row) {
    Real sum = 0;
    for (int i = 0; i < lanes; ++i) sum += sums[row * lanes + i];
    lane.normalise(sum);
  }
}

template <class Real, class Item>
__global__ void __launch_bounds__(tile_threads, resident_tiles)
    fcm_membership_tuned(const Real* d, Real* u, std::int64_t all_rows, RowLayout layout) {
  constexpr int width = Pack<Real>::size;
  constexpr bool packed = !std::is_same_v<Item, Real>;
  __shared__ Pack<Real> staged[staged_packs];
  auto* tile = reinterpret_cast<Item*>(staged);
  const int thread = threadIdx.x;
  const std::int64_t first_row = std::int64_t{blockIdx.x} * layout.tile_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(all_rows - first_row, layout.tile_rows));
  const int numbers = rows * layout.clusters;
  const int packs = numbers / width;
  const Real* source = d + first_row * layout.clusters;
  Real* target = u + first_row * layout.clusters;
  const auto slot = [&](int pack) {
    const int row = pack * layout.inverse_items >> 20;
    return packed ? pack + row * (layout.stride - layout.items) : pack;
  };

  // Stage the tile, with all of a thread's loads in flight together.
  Pack<Real> own[lane_packs]{};
  PARITY_UNROLL
  for (int step = 0; step < lane_packs; ++step) {
    const int pack = step * tile_threads + thread;
    if (pack < packs) own[step] = reinterpret_cast<const Pack<Real>*>(source)[pack];
  }
  PARITY_UNROLL
  for (int step = 0; step < lane_packs; ++step) {
    const int pack = step * tile_threads + thread;
    if (pack < packs) staged[slot(pack)] = own[step];
  }
  const int last = packs * width + thread;
  if (!packed && last < numbers) reinterpret_cast<Real*>(staged)[last] = source[last];
  __syncthreads();

  // Normalise the rows in place. A length known at compile time keeps a short row in registers.
  if (layout.lane_bits > 0) {
    normalise_wide_rows<Real>(tile, tile, rows, layout);
  } else if (layout.items == 1) {
    normalise_narrow_rows<Real>(tile, rows, 1, layout.stride);
  } else if (layout.items == 2) {
    normalise_narrow_rows<Real>(tile, rows, 2, layout.stride);
  } else if (layout.items == 3) {
    normalise_narrow_rows<Real>(tile, rows, 3, layout.stride);
  } else {
    normalise_narrow_rows<Real>(tile, rows, layout.items, layout.stride);
  }
  __syncthreads();

  // Store the tile as it was loaded.
  PARITY_UNROLL
  for (int step = 0; step < lane_packs; ++step) {
    const int pack = step * tile_threads + thread;
    if (pack < packs) reinterpret_cast<Pack<Real>*>(target)[pack] = staged[slot(pack)];
  }
  if (!packed && last < numbers) target[last] = reinterpret_cast<Real*>(staged)[last];
}

/// Rows too long for a tile stay in device memory, where their lanes' accesses coalesce.
template <class Real, class Item>
__global__ void __launch_bounds__(tile_threads, resident_tiles)
    fcm_membership_long(const Real* d, Real* u, std::int64_t all_rows, RowLayout layout) {
  const std::int64_t first_row = std::int64_t{blockIdx.x} * layout.tile_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(all_rows - first_row, layout.tile_rows));
  normalise_wide_rows<Real>(reinterpret_cast<const Item*>(d + first_row * layout.clusters),
                            reinterpret_cast<Item*>(u + first_row * layout.clusters), rows, layout);
}

template <class Real, class Item>
Launch membership_launch(Workspace& workspace, const RowLayout& layout) {
  const auto d = workspace.input<Real>("distance");
  const auto u = workspace.output<Real>("membership");
  const std::int64_t rows = d.shape[0];
  const auto tiles = static_cast<unsigned>(divide_up<std::int64_t>(rows, layout.tile_rows));
  const auto kernel =
      layout.fits_tile ? fcm_membership_tuned<Real, Item> : fcm_membership_long<Real, Item>;
  if (layout.fits_tile) {
    // Leave the L1 cache what the resident tiles do not need.
    constexpr int percent_shared = 70;
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                    percent_shared),
               "fcm_membership_tuned");
  }

  return [=, stream = workspace.stream()] {
    if (tiles == 0) return;
    kernel<<<tiles, tile_threads, 0, stream>>>(d, u, rows, layout);
    check_launch("fcm_membership_tuned");
  };
}

template <class Real>
Launch prepare_membership(Workspace& workspace) {
  const auto layout =
      row_layout<Real>(static_cast<int>(workspace.parameters().integer("clusters")));
  return layout.packed ? membership_launch<Real, Pack<Real>>(workspace, layout)
                       : membership_launch<Real, Real>(workspace, layout);
}

}  // namespace parity::fcm::cuda
