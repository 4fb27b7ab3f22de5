// Tuned's route by lanes. Only eight of its warps fit a multiprocessor, too few to hide a load, so
// here the points come by asynchronous copies.
#pragma once

#include "native_cuda/expert_division.cuh"
#include "native_cuda/fcm/expert_distances.cuh"
#include "native_cuda/fcm/expert_early_launch.cuh"

namespace parity::fcm::expert {

constexpr int point_quads = block_features / quad;

struct SumsStaged {
  CentreBlock<float> centres;
  /// For this step and the next. A thread reads only what it has copied itself.
  Quad<float> points[2][thread_rows * point_quads][chunk_lanes];
  ChunkSums lanes;
};

__device__ inline void start_copy(Quad<float>& to, const Quad<float>& from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(&to))),
               "l"(&from)
               : "memory");
#else
  to = from;
#endif
}

__device__ inline void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Returns false if a point is all but on a centre.
__device__ inline bool sum_whole_chunk(const Job& job, std::int64_t first, SumsStaged& staged,
                                       int lane) {
  const auto* next = reinterpret_cast<const Point<float>*>(job.points) + first + lane;
  const auto copy_step = [&](int side) {
    PARITY_UNROLL
    for (int j = 0; j < thread_rows * point_quads; ++j) {
      start_copy(staged.points[side][j][lane],
                 next[j / point_quads * chunk_lanes].quads[j % point_quads]);
    }
    next += step_rows;
  };
  LaneSums sums{};
  bool in_range = true;

  copy_step(0);
  PARITY_NO_UNROLL
  for (int left = chunk_rows / step_rows - 1, side = 0; left >= 0; --left) {
    // Take this step's points, and start to copy the next.
    wait_for_copies();
    Point<float> points[thread_rows];
    PARITY_UNROLL
    for (int j = 0; j < thread_rows * point_quads; ++j) {
      points[j / point_quads].quads[j % point_quads] = staged.points[side][j][lane];
    }
    side ^= 1;
    if (left > 0) copy_step(side);

    // Add the rows to the sums.
    ClusterValues<float> values[thread_rows];
    measure(values, points, staged.centres);
    PARITY_UNROLL
    for (int r = 0; r < thread_rows; ++r) {
      const float sum = to_bare_pulls(values[r]);
      in_range = in_range && sum < largest_bare_sum;
      sums.add(values[r], unchecked_reciprocal(sum), points[r]);
    }
  }
  staged.lanes.set(lane, sums);
  return in_range;
}

__device__ inline void sum_any_chunk(const Job& job, std::int64_t first, int rows,
                                     SumsStaged& staged, int lane) {
  LaneSums sums{};
  Point<float> next = point_at(job, first + smaller(lane, rows - 1));
  PARITY_NO_UNROLL
  for (int row = lane; row < rows; row += chunk_lanes) {
    const Point<float> point[] = {next};
    next = point_at(job, first + smaller(row + chunk_lanes, rows - 1));
    ClusterValues<float> values[1];
    measure(values, point, staged.centres);
    const float scale = to_pulls(values[0], block_clusters);
    sums.add(values[0], scale, point[0]);
  }
  staged.lanes.set(lane, sums);
}

static __global__ void __launch_bounds__(chunk_lanes) fcm_sums_expert(Job job, int iteration) {
  __shared__ SumsStaged staged;
  wait_for_kernel_before();
  if (job.running[iteration] == 0) return;
  const int lane = threadIdx.x % chunk_lanes;  // tells the compiler its range
  const std::int64_t first = std::int64_t{blockIdx.x} * chunk_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, chunk_rows));
  stage_centres(job, staged.centres, lane);
  __syncwarp();

  // Find each lane's sums.
  const bool summed = rows == chunk_rows && sum_whole_chunk(job, first, staged, lane);
  if (!summed) sum_any_chunk(job, first, rows, staged, lane);
  __syncwarp();

  // Add the lanes from first to last, a sum to each thread.
  PARITY_UNROLL
  for (int done = 0; done < lane_sums; done += chunk_lanes) {
    const int i = smaller(done + lane, lane_sums - 1);
    const float sum = staged.lanes.total(i);
    if (done + lane < lane_sums) job.partials[std::int64_t{i} * job.chunks + blockIdx.x] = sum;
  }
}

}  // namespace parity::fcm::expert
