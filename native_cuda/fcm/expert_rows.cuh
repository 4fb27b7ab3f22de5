// The last memberships. A row's 16 divisions share one test of their range, and each warp turns its
// own rows into whole lines, with no barrier.
#pragma once

#include "native_cuda/expert_division.cuh"
#include "native_cuda/fcm/centres.cuh"
#include "native_cuda/fcm/expert_distances.cuh"

namespace parity::fcm::expert {

constexpr int warp_rows = 32;
constexpr int resident_spans = 5;

/// Turns a row's distances into memberships, and returns its share of the objective.
__device__ inline float to_memberships(ClusterValues<float>& values) {
  float nearest = values[0];
  PARITY_UNROLL
  for (int k = 1; k < block_clusters; ++k) nearest = fminf(nearest, values[k]);
  float sum = 0;
  // No distance is over 2^75, since the coordinates are within the pulls' range.
  if (nearest >= 0x1p-40F) {
    PARITY_UNROLL
    for (int k = 0; k < block_clusters; ++k) {
      sum += values[k] = unchecked_quotient(nearest, values[k]);
    }
  } else {
    sum = to_closeness(values, nearest, block_clusters);
  }
  const float scale = 1 / sum;
  PARITY_UNROLL
  for (int k = 0; k < block_clusters; ++k) values[k] *= scale;
  return nearest * scale;
}

/// Stores the first `rows` of a warp's rows. Quads change places within a row, so that neither the
/// writes nor the reads meet in a bank.
__device__ inline void store_rows(Quad<float>* to, int rows, const ClusterValues<float>& own,
                                  Quad<float>* turned, int lane) {
  __syncwarp();
  PARITY_UNROLL
  for (int q = 0; q < block_quads; ++q) {
    turned[lane * block_quads + (q ^ lane / 2 % block_quads)] = own.quads[q];
  }
  __syncwarp();
  PARITY_UNROLL
  for (int done = 0; done < warp_rows * block_quads; done += warp_rows) {
    if (done + lane < rows * block_quads) to[done + lane] = turned[done + (lane ^ lane / 8)];
  }
}

/// One block for each span.
static __global__ void __launch_bounds__(tile_rows, resident_spans)
    fcm_rows_expert(Job job, float* parts) {
  __shared__ CentreBlock<float> centres;
  __shared__ Quad<float> turned[tile_rows / warp_rows][warp_rows * block_quads];
  __shared__ float objectives[tile_rows];
  const int thread = threadIdx.x % tile_rows;  // tells the compiler its range
  const int lane = thread % warp_rows;
  const std::int64_t first = std::int64_t{blockIdx.x} * span_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, span_rows));
  auto* memberships = reinterpret_cast<Quad<float>*>(job.membership) + first * block_quads;
  Point<float> next[thread_rows];
  const auto load_tiles = [&](int from) {
    PARITY_UNROLL
    for (int r = 0; r < thread_rows; ++r) {
      next[r] = point_at(job, first + smaller(from + r * tile_rows + thread, rows - 1));
    }
  };
  load_tiles(0);
  if (thread < warp_rows) stage_centres(job, centres, lane);
  float objective = 0;
  __syncthreads();

  // Write the memberships, a row of each tile to each thread.
  PARITY_NO_UNROLL
  for (int done = 0; done < rows; done += thread_rows * tile_rows) {
    const Point<float> points[thread_rows] = {next[0], next[1]};
    if (done + thread_rows * tile_rows < rows) load_tiles(done + thread_rows * tile_rows);
    ClusterValues<float> values[thread_rows];
    measure(values, points, centres);
    PARITY_UNROLL
    for (int r = 0; r < thread_rows; ++r) {
      const int warps_first = done + r * tile_rows + thread - lane;
      const float share = to_memberships(values[r]);
      if (warps_first + lane < rows) objective += share;
      store_rows(memberships + warps_first * block_quads, rows - warps_first, values[r],
                 turned[thread / warp_rows], lane);
    }
  }

  // Add the rows' shares of the objective.
  objectives[thread] = objective;
  const float part = cuda::tree_sum<tile_rows>(objectives, tile_rows);
  if (thread == 0) parts[blockIdx.x] = part;
}

}  // namespace parity::fcm::expert
