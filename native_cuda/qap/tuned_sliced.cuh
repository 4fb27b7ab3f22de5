// Evaluation with both matrices in shared memory, four products to an instruction. slices.hpp has
// the layout.
#pragma once

#include "parity/cuda.hpp"
#include "scenarios/qap/slices.hpp"

namespace parity::qap {

template <int most_n>
__global__ void __launch_bounds__(SlicedShape::threads, SlicedShape::of(most_n).resident())
    qap_evaluate_sliced(Evaluation job, int tiles, ByteMover mover) {
  constexpr auto shape = SlicedShape::of(most_n);
  constexpr int threads = SlicedShape::threads;
  constexpr int width = shape.width;
  extern __shared__ Chunk matrices[];
  __shared__ Places<width> places[threads];
  __shared__ int sums[threads];
  const int matrix_chunks = job.n * shape.row_chunks();
  const int thread = threadIdx.x % threads;  // tells the compiler its range

  // Stage the matrices. Padding entries are zero, so a padding gene may have any place.
  for (int chunk = thread; chunk < 2 * matrix_chunks; chunk += threads) {
    matrices[chunk] = static_cast<const Chunk*>(job.sliced)[chunk];
  }
  places[thread] = {};
  __syncthreads();

  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const std::int64_t first = std::int64_t{tile} * shape.individuals();
    const int rows = rows_from(job, first, shape.individuals());

    // Keep the genes of the lane's places, and invert the permutation.
    int genes[width];
    invert<shape.lanes>(job, first, rows, thread, genes, places);
    __syncthreads();

    // Add the terms of the lane's places with each slice of genes.
    const Slices<FourBytes, width> flow(matrices, thread);
    SliceSums<width> sum{};
    PARITY_NO_UNROLL
    for (int step = 0; step < shape.lanes; ++step) {
      const Slices<std::uint32_t, width> distance(matrices + matrix_chunks, thread ^ step);
      add_slices(sum, flow, places[thread ^ step], distance, genes, mover);
    }
    sums[thread] = sum.total();
    __syncthreads();

    // Add up each individual's lanes.
    if (thread < rows) {
      Cost cost = -job.bias_excess;
      for (int k = 0; k < shape.lanes; ++k) cost += sums[thread * shape.lanes + k];
      job.cost[first + thread] = cost;
    }
  }
}

inline void evaluate_sliced(const Evaluation& job, int multiprocessors, cudaStream_t stream) {
  const auto shape = SlicedShape::of(job.n);
  const int blocks = shape.blocks(job, multiprocessors);
  const std::size_t shared_bytes = 2 * job.n * shape.row_chunks() * sizeof(Chunk);
  with_sliced_genes(job.n, [&](auto most_n) {
    qap_evaluate_sliced<decltype(most_n)::value>
        <<<blocks, SlicedShape::threads, shared_bytes, stream>>>(
            job, tiles_of(job, shape.individuals()), {});
    check_launch("qap_evaluate_sliced");
  });
}

}  // namespace parity::qap
