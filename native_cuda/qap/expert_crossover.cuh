// The tuned crossover, with rows that go to and from shared memory without passing through
// registers.
#pragma once

#include <cuda_pipeline.h>

#include "native_cuda/qap/expert_bulk_copy.cuh"
#include "native_cuda/qap/tuned_crossover.cuh"

namespace parity::qap::expert {

static __global__ void __launch_bounds__(CrossoverTile::rows)
    qap_crossover_expert(Crossover job, CrossoverTile tile) {
  constexpr int threads = CrossoverTile::rows;
  extern __shared__ Chunk children[];
  Chunk* mates = children + tile.mates_at;
  auto* child_genes = reinterpret_cast<Gene*>(children);
  auto* places = reinterpret_cast<Gene*>(children + tile.places_at);
  auto* arrival = reinterpret_cast<std::uint64_t*>(children + tile.sources_at);
  const int row = threadIdx.x;
  const std::int64_t first = std::int64_t{blockIdx.x} * CrossoverTile::rows;
  const int rows = rows_from(job, first, CrossoverTile::rows);
  const int chunks = rows * job.n / chunk_bytes;
  const auto individual = static_cast<unsigned>(first + min(row, rows - 1));
  const int mate_index = job.mate[individual];
  Positions positions{job.position + individual, job.individuals, job.swaps, {}};
  positions.load_batch();

  // Start to copy the parents.
  const Gene* parents = job.population + first * job.n;
  start_load(children, reinterpret_cast<const Chunk*>(parents), chunks, arrival);
  const int odd_byte = chunks * chunk_bytes + row;
  if (odd_byte < rows * job.n) child_genes[odd_byte] = parents[odd_byte];

  // Start to copy the aligned chunks that cover each mate, neighbouring threads taking one row.
  const std::int64_t source =
      std::int64_t{individual - individual % job.island + mate_index} * job.n;
  const std::int64_t all_chunks = job.individuals * job.n / chunk_bytes;
  for (int slot = row; slot < threads * tile.mate_chunks; slot += threads) {
    const int owner = tile.by_mate_chunks.quotient(slot);
    const std::int64_t chunk =
        __shfl_sync(~0U, source >> 4, owner) + (slot - owner * tile.mate_chunks);
    if (chunk < all_chunks)
      __pipeline_memcpy_async(&mates[slot], job.population + chunk * chunk_bytes, chunk_bytes);
  }
  __pipeline_commit();

  // Note the genes' places while the mates are on their way.
  wait_for_load(arrival);
  if (row < rows) note_places(child_genes, row * job.n, job.n, row, places + 4 * row);
  __pipeline_wait_prior(0);
  __syncwarp();

  // Cross each child with its mate, one thread to a child.
  if (row < rows) {
    Gene* mate = reinterpret_cast<Gene*>(mates + row * tile.mate_chunks) + (source & 15);
    // The population's last few bytes are in no whole chunk.
    PARITY_NO_UNROLL
    for (int j = job.n - 1; j >= 0 && source + j >= all_chunks * chunk_bytes; --j) {
      mate[j] = job.population[source + j];
    }
    apply_swaps(positions, mate, child_genes + row * job.n, places + 4 * row);
  }

  // Store the children as they were loaded.
  Gene* output = job.child + first * job.n;
  store(reinterpret_cast<Chunk*>(output), children, chunks);
  if (odd_byte < rows * job.n) output[odd_byte] = child_genes[odd_byte];
}

inline void crossover(const Crossover& job, cudaStream_t stream) {
  const CrossoverTile tile(job.n);
  qap_crossover_expert<<<tiles_of(job, CrossoverTile::rows), CrossoverTile::rows,
                         tile.chunks * sizeof(Chunk), stream>>>(job, tile);
  check_launch("qap_crossover_expert");
}

}  // namespace parity::qap::expert
