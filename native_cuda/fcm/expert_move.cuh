// `fcm_move` with an early start, and shuffles in place of its second barrier.
#pragma once

#include "native_cuda/fcm/centres.cuh"
#include "native_cuda/fcm/expert_distances.cuh"
#include "native_cuda/fcm/expert_early_launch.cuh"

namespace parity::fcm::expert {

constexpr int move_threads = 2 * tree_lanes;

/// The halving tree, by one warp, for its first thread.
__device__ inline float shuffled_tree_sum(const float* lanes, int lane) {
  constexpr int warp = 32;
  float sum = halving_sum<tree_lanes / warp, warp>(lanes + lane);
  PARITY_UNROLL
  for (int half = warp / 2; half > 0; half /= 2) sum += __shfl_down_sync(~0U, sum, half);
  return sum;
}

/// One block for each coordinate of each centre.
static __global__ void __launch_bounds__(move_threads) fcm_move_expert(Job job, int iteration) {
  __shared__ float lanes[move_threads];
  wait_for_kernel_before();
  if (job.running[iteration] == 0) return;
  const int thread = threadIdx.x;
  const int coordinate = blockIdx.x;

  // Add each lane's chunks, for the moment and for the weight.
  const int column = thread < tree_lanes ? coordinate % block_features : block_features;
  const float* partials = job.partials_of(coordinate / block_features, column);
  float sum = 0;
#pragma unroll 8
  for (int chunk = thread % tree_lanes; chunk < job.chunks; chunk += tree_lanes) {
    sum += partials[chunk];
  }
  lanes[thread] = sum;
  __syncthreads();

  // Add the lanes, and move the centre.
  if (thread >= warpSize) return;
  const float moment = shuffled_tree_sum(lanes, thread);
  const float weight = shuffled_tree_sum(lanes + tree_lanes, thread);
  if (thread == 0) cuda::move_coordinate(job, coordinate, moment, weight, iteration);
}

}  // namespace parity::fcm::expert
