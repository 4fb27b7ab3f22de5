// The two small kernels of `evolve` that both variants use.
#pragma once

#include <climits>

#include "parity/cuda.hpp"
#include "scenarios/qap/draws.hpp"

namespace parity::qap {

inline constexpr int block_size = 128;

__device__ inline std::int64_t own_individual() {
  return std::int64_t{blockIdx.x} * block_size + threadIdx.x;
}

static __global__ void qap_draw(Draw job, Chance chance) {
  if (own_individual() < job.individuals) draw_for(job, chance, own_individual());
}

static __global__ void qap_select(Selection job) {
  __shared__ long long least;
  __shared__ long long leader;
  if (threadIdx.x == 0) least = leader = LLONG_MAX;
  __syncthreads();

  // Find the least cost.
  long long found = LLONG_MAX;
  for (std::int64_t other = threadIdx.x; other < job.individuals; other += block_size) {
    if (job.cost[other] < found) found = job.cost[other];
  }
  atomicMin(&least, found);
  __syncthreads();

  // Find the first individual that has it.
  found = LLONG_MAX;
  for (std::int64_t other = threadIdx.x; other < job.individuals; other += block_size) {
    if (job.cost[other] == least && other < found) found = other;
  }
  atomicMin(&leader, found);
  __syncthreads();

  // Copy it out.
  for (int j = threadIdx.x; j < job.n; j += block_size) {
    job.best_permutation[j] = job.population[leader * job.n + j];
  }
  if (threadIdx.x == 0) *job.best_cost = least;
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
