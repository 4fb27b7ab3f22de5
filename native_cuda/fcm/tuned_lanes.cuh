// An iteration over many rows of one whole block. A thread keeps all the sums of its lane, so no
// membership passes through shared memory, and no thread waits for another until the chunk ends.
#pragma once

#include "native_cuda/fcm/centres.cuh"
#include "scenarios/fcm/lanes.hpp"

namespace parity::fcm::cuda {

/// A lane's sums over a whole chunk. Returns false if a point is all but on a centre.
__device__ inline bool sum_whole_chunk(const Clustering<float>& job, std::int64_t first, int lane,
                                       LanesStaged& staged) {
  LaneSums sums{};
  bool in_range = true;
  const auto* row = reinterpret_cast<const Point<float>*>(job.points) + first + lane;
  Point<float> next[thread_rows] = {row[0], row[chunk_lanes]};
  PARITY_NO_UNROLL
  for (int left = chunk_rows / step_rows - 1; left >= 0; --left) {
    // Start to load the next step's points, and add this step's to the sums.
    const Point<float> points[thread_rows] = {next[0], next[1]};
    if (left > 0) row += step_rows;
    next[0] = row[0];
    next[1] = row[chunk_lanes];
    in_range = sums.add_step(points, staged.centres[left & 1]) && in_range;
  }
  staged.lanes.set(lane, sums);
  return in_range;
}

__device__ inline void sum_any_chunk(const Clustering<float>& job, std::int64_t first, int rows,
                                     int lane, LanesStaged& staged) {
  LaneSums sums{};
  Point<float> next = point_at(job, first + smaller(lane, rows - 1));
  PARITY_NO_UNROLL
  for (int row = lane, side = 0; row < rows; row += chunk_lanes, side ^= 1) {
    const Point<float> point = next;
    next = point_at(job, first + smaller(row + chunk_lanes, rows - 1));
    sums.add_row(point, staged.centres[side]);
  }
  staged.lanes.set(lane, sums);
}

/// One block for each chunk.
static __global__ void __launch_bounds__(chunk_lanes)
    fcm_lanes_tuned(Clustering<float> job, int iteration) {
  __shared__ LanesStaged staged;
  if (job.running[iteration] == 0) return;
  const int lane = threadIdx.x % chunk_lanes;  // tells the compiler its range
  const int chunk = blockIdx.x;
  const std::int64_t first = std::int64_t{chunk} * chunk_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, chunk_rows));

  // Stage the centres.
  for (int i = lane; i < block_clusters * block_features; i += chunk_lanes) {
    const int k = i / block_features;
    const int f = i % block_features;
    staged.centres[0][f][k] = staged.centres[1][f][k] = job.centres[i];
  }
  __syncthreads();

  // Find each lane's sums.
  const bool summed = rows == chunk_rows && sum_whole_chunk(job, first, lane, staged);
  if (!summed) sum_any_chunk(job, first, rows, lane, staged);
  __syncthreads();

  // Add the lanes, a sum to each thread.
  for (int i = lane; i < lane_sums; i += chunk_lanes) {
    job.partials[std::int64_t{i} * job.chunks + chunk] = staged.lanes.total(i);
  }
}

/// Finds the memberships of a thread's rows among the `rows` from `first`, one in each tile.
__device__ inline void stage_rows(const Clustering<float>& job, std::int64_t first, int rows,
                                  int thread, SpanStaged& staged) {
  const Point<float> points[thread_rows] = {
      point_at(job, first + smaller(thread, rows - 1)),
      point_at(job, first + smaller(tile_rows + thread, rows - 1))};
  ClusterValues<float> distances[thread_rows]{};
  measure_step(distances, points, staged.centres);
  PARITY_UNROLL
  for (int r = 0; r < thread_rows; ++r) {
    const float share = staged.set_row(r * tile_rows + thread, distances[r]);
    if (r * tile_rows + thread < rows) staged.objectives[thread] += share;
  }
}

/// One block for each span. It writes the last memberships, and its part of the objective.
static __global__ void __launch_bounds__(tile_rows, resident_rows<float>)
    fcm_spans_tuned(Clustering<float> job, float* parts) {
  __shared__ SpanStaged staged;
  const int thread = threadIdx.x % tile_rows;  // tells the compiler its range
  const std::int64_t begin = std::int64_t{blockIdx.x} * span_rows;
  const std::int64_t end = smaller(begin + span_rows, job.rows);

  // Stage the centres. The first barrier below covers them.
  staged.centres[thread % block_features][thread / block_features] = job.centres[thread];
  staged.objectives[thread] = 0;

  PARITY_NO_UNROLL
  for (std::int64_t first = begin; first < end; first += pass_rows) {
    // Find the memberships, two rows to each thread.
    const auto rows = static_cast<int>(smaller<std::int64_t>(end - first, pass_rows));
    __syncthreads();
    stage_rows(job, first, rows, thread, staged);
    __syncthreads();

    // Store them as one flat run.
    auto* stored = reinterpret_cast<Quad<float>*>(job.membership) + first * block_quads;
    for (int i = thread; i < rows * block_quads; i += tile_rows) {
      stored[i] = staged.memberships[i & (block_quads - 1)][i / block_quads];
    }
  }

  // Add the rows' shares of the objective.
  if (thread == 0) parts[blockIdx.x] = halving_sum<tile_rows>(staged.objectives);
}

inline Launch prepare_lanes(Workspace& workspace) {
  const Clustering<float> job(workspace);
  const auto spans = static_cast<int>(divide_up<std::int64_t>(job.rows, span_rows));
  const auto parts = workspace.temporary<float>("objective_parts", spans);
  cudaStream_t stream = workspace.stream();

  const auto sum_chunks = [=](int iteration) {
    fcm_lanes_tuned<<<job.chunks, chunk_lanes, 0, stream>>>(job, iteration);
    check_launch("fcm_lanes_tuned");
  };
  return iterate(job, parts, stream, sum_chunks, [=] {
    fcm_spans_tuned<<<spans, tile_rows, 0, stream>>>(job, parts);
    check_launch("fcm_spans_tuned");
  });
}

}  // namespace parity::fcm::cuda
