// The two small kernels of `evolve` that both variants use.
#pragma once

#include "parity/cuda.hpp"
#include "qap/draws.hpp"

namespace parity::qap {

inline constexpr int block_size = 128;

__device__ inline std::int64_t own_individual() {
  return std::int64_t{blockIdx.x} * block_size + threadIdx.x;
}

static __global__ void qap_draw(Draw job, Chance chance) {
  if (own_individual() < job.individuals) draw_for(job, chance, own_individual());
}

static __global__ void qap_select(Selection job) {
  __shared__ std::int64_t leaders[block_size];

  // Find the cheapest of every 128th individual.
  std::int64_t leader = 0;
  for (std::int64_t other = threadIdx.x; other < job.individuals; other += block_size) {
    if (precedes(job.cost, other, leader)) leader = other;
  }
  leaders[threadIdx.x] = leader;
  __syncthreads();

  // Copy out the cheapest of those.
  if (threadIdx.x == 0) {
    for (const std::int64_t other : leaders) {
      if (precedes(job.cost, other, leader)) leader = other;
    }
    for (int j = 0; j < job.n; ++j) job.best_permutation[j] = job.population[leader * job.n + j];
    *job.best_cost = job.cost[leader];
  }
}

/// Kernels with only `draw` and `select` filled in.
static Kernels evolve_kernels(cudaStream_t stream) {
  Kernels kernels;
  kernels.draw = [=](const Draw& job, Chance chance) {
    qap_draw<<<tiles_of(job, block_size), block_size, 0, stream>>>(job, chance);
    check_launch("qap_draw");
  };
  kernels.select = [=](const Selection& job) {
    qap_select<<<1, block_size, 0, stream>>>(job);
    check_launch("qap_select");
  };
  return kernels;
}

}  // namespace parity::qap
