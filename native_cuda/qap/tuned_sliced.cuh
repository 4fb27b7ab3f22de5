// Evaluation with both matrices in shared memory, four products to an instruction. slices.hpp has
// the layout.
#pragma once

#include "parity/cuda.hpp"
#include "qap/slices.hpp"

namespace parity::qap {

template <int width>
__global__ void __launch_bounds__(SlicedShape::threads, SlicedShape::resident)
    qap_evaluate_sliced(Evaluation job, SlicedShape shape, ByteMover mover) {
  constexpr int threads = SlicedShape::threads;
  extern __shared__ Chunk matrices[];
  __shared__ Pack<std::int8_t> places[threads];
  __shared__ int sums[threads];
  const auto* flow = reinterpret_cast<const Slice*>(matrices);
  const Chunk* distance = matrices + job.n * row_slices;
  const int thread = threadIdx.x % threads;  // tells the compiler its range
  const int lane = thread & (shape.lanes() - 1);

  // Stage the matrices. Padding entries are zero, so a padding gene may have any place.
  for (int chunk = thread; chunk < 2 * job.n * row_slices; chunk += threads) {
    matrices[chunk] = static_cast<const Chunk*>(job.sliced)[chunk];
  }
  places[thread] = {};
  __syncthreads();

  for (std::int64_t first = std::int64_t{blockIdx.x} * shape.individuals(); first < job.individuals;
       first += std::int64_t{gridDim.x} * shape.individuals()) {
    const int rows = rows_from(job, first, shape.individuals());

    // Keep the genes of the lane's places, and invert the permutation.
    const int row = shape.row_of(thread, rows);
    const Gene* p = job.population + (first + row) * job.n + lane * width;
    int genes[width];
    PARITY_UNROLL
    for (int k = 0; k < width; ++k) genes[k] = k < job.n - lane * width ? p[k] : 0;
    PARITY_UNROLL
    for (int k = 0; k < width; ++k) {
      if (k >= job.n - lane * width) continue;
      places[thread - lane + (genes[k] & (shape.lanes() - 1))]
          .element[genes[k] >> shape.lane_bits] = static_cast<std::int8_t>(lane * width + k);
    }
    __syncthreads();

    // Add the terms of the lane's places with each slice of genes.
    int sum = 0;
    PARITY_NO_UNROLL
    for (int step = 0; step < shape.lanes(); ++step) {
      const Pack<std::int8_t> place = places[thread ^ step];
      Slice flows[width];
      PARITY_UNROLL
      for (int k = 0; k < width; ++k)
        flows[k] = in_row(flow + thread % row_slices, place.element[k]);
      const Chunk* slices = distance + (thread ^ step) % row_slices;
      sum = add_slices(sum, flows, slices, genes, mover);
    }
    sums[thread] = sum;
    __syncthreads();

    // Add up each individual's lanes.
    if (thread < rows) {
      Cost cost = -job.sliced_excess;
      PARITY_NO_UNROLL
      for (int k = 0; k < shape.lanes(); ++k) cost += sums[(thread << shape.lane_bits) + k];
      job.cost[first + thread] = cost;
    }
  }
}

inline void evaluate_sliced(const Evaluation& job, int multiprocessors, cudaStream_t stream) {
  const SlicedShape shape(job.n);
  const int blocks = shape.blocks(job, multiprocessors);
  const std::size_t shared_bytes = 2 * job.n * row_slices * sizeof(Chunk);
  with_slice_width(shape, [&](auto width) {
    qap_evaluate_sliced<decltype(width)::value>
        <<<blocks, SlicedShape::threads, shared_bytes, stream>>>(job, shape, {});
    check_launch("qap_evaluate_sliced");
  });
}

}  // namespace parity::qap
