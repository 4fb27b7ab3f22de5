// Mutation and local search with one block to a child, and one thread to each exchange it tries.
#pragma once

#include "parity/cuda.hpp"
#include "scenarios/qap/draws.hpp"

namespace parity::qap {

// Without a count of blocks, nvcc saves registers and leaves few of the loop's loads in flight.
inline constexpr int resident_improvements = 4;

static __global__ void __launch_bounds__(most_genes, resident_improvements)
    qap_improve_tuned(Improvement job, Chance chance) {
  __shared__ Cost changes[most_genes];
  __shared__ Gene genes[most_genes];
  const int thread = threadIdx.x;
  Gene* child = job.child + std::int64_t{blockIdx.x} * job.n;

  // Stage the child and mutate it.
  if (thread < job.n) genes[thread] = child[thread];
  __syncthreads();
  if (thread == 0) mutate(job, chance, blockIdx.x, genes);
  __syncthreads();

  int place = search_start(job, chance, blockIdx.x);
  for (int move = 0; move < job.moves; ++move, place = (place + 1) % job.n) {
    // Price every exchange with this place. Neighbouring threads read within one matrix row.
    if (thread < job.n) {
      changes[thread] = exchange_change(row_major(job), genes, job.n, place, thread);
    }
    __syncthreads();

    // Make the best one, if it lowers the cost.
    if (thread == 0) {
      int best = place;
      Cost least = 0;
      for (int other = 0; other < job.n; ++other) {
        if (changes[other] < least) {
          best = other;
          least = changes[other];
        }
      }
      exchange(genes, place, best);
    }
    __syncthreads();
  }
  if (thread < job.n) child[thread] = genes[thread];
}

inline void improve_tuned(const Improvement& job, Chance chance, cudaStream_t stream) {
  qap_improve_tuned<<<tiles_of(job, 1), divide_up(job.n, 32) * 32, 0, stream>>>(job, chance);
  check_launch("qap_improve_tuned");
}

}  // namespace parity::qap
