// Evaluation of the shortest rows, a thread to each. pairs.hpp has the layout.
#pragma once

#include "parity/cuda.hpp"
#include "scenarios/qap/pairs.hpp"

namespace parity::qap {

template <int n>
__global__ void __launch_bounds__(PairedShape::threads)
    qap_evaluate_paired(Evaluation job, PairedFlows<n> flows) {
  constexpr int threads = PairedShape::threads;
  __shared__ PairTable<n> table;
  const unsigned thread = threadIdx.x % threads;  // tells the compiler its range
  const unsigned first = blockIdx.x * threads;

  // Stage the table while the genes arrive.
  const auto share = PairTable<n>::load_share(job, thread);
  const GeneWords<n> genes = load_genes<n>(job, first + thread);
  table.stage(share, thread);
  __syncthreads();

  // Add each individual's terms.
  if (first + thread >= job.individuals) return;
  job.cost[first + thread] = add_pairs(genes, flows, 0, table, thread % banks) - job.bias_excess;
}

inline void evaluate_paired(const Evaluation& job, cudaStream_t stream) {
  const int blocks = tiles_of(job, PairedShape::threads);
  with_paired_genes(job.n, [&](auto genes) {
    constexpr int n = decltype(genes)::value;
    qap_evaluate_paired<n>
        <<<blocks, PairedShape::threads, 0, stream>>>(job, PairedFlows<n>(job.pair_flows));
    check_launch("qap_evaluate_paired");
  });
}

}  // namespace parity::qap
