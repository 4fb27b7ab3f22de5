// Crossover in scratch, with a table of each gene's place instead of a search.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/qap/tiles.hpp"

namespace parity::qap {

/// Fills `count` chunks of scratch. A batch goes to registers first, so that its loads are in
/// flight together.
template <class Load>
KOKKOS_INLINE_FUNCTION void stage_chunks(Chunk* staged, int count, int thread, const Load& load) {
  constexpr int threads = CrossoverTile::rows;
  constexpr int batch = CrossoverTile::chunk_batch;
  PARITY_NO_UNROLL
  for (int first = thread; first < count; first += batch * threads) {
    Chunk held[batch];
    PARITY_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (first + k * threads < count) held[k] = load(first + k * threads);
    }
    PARITY_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (first + k * threads < count) staged[first + k * threads] = held[k];
    }
  }
}

/// Notes the place of each gene of the row that starts at byte `start` of `tile`.
KOKKOS_INLINE_FUNCTION void note_places(const Gene* tile, int start, int n, int row,
                                        Gene* place_of) {
  const auto note = [&](unsigned gene, int place) { place_of[CrossoverTile::slot(gene)] = place; };
  const int head = (-start & 3) < n ? -start & 3 : n;
  const int words = (n - head) / 4;
  PARITY_NO_UNROLL
  for (int place = 0; place < head; ++place) note(tile[start + place], place);
  // Rows an even number of words apart share banks, unless each starts at another word.
  int word = n % 8 == 0 ? row % words : 0;
  for (int done = 0; done < words; ++done) {
    const int place = head + 4 * word;
    const auto genes = *reinterpret_cast<const std::uint32_t*>(&tile[start + place]);
    PARITY_UNROLL
    for (int k = 0; k < 4; ++k) note(genes >> 8 * k & 0xff, place + k);
    word = word + 1 < words ? word + 1 : 0;
  }
  PARITY_NO_UNROLL
  for (int place = head + 4 * words; place < n; ++place) note(tile[start + place], place);
}

/// One individual's positions, loaded a batch before they are needed.
struct Positions {
  const std::int32_t* next;
  std::int64_t stride;
  int left;
  int batch[CrossoverTile::swap_batch];

  KOKKOS_INLINE_FUNCTION void load_batch() {
    PARITY_UNROLL
    for (int k = 0; k < CrossoverTile::swap_batch; ++k) {
      if (k < left) batch[k] = next[k * stride];
    }
  }
};

KOKKOS_INLINE_FUNCTION void apply_swaps(Positions positions, const Gene* mate, Gene* child,
                                        Gene* place_of) {
  while (positions.left > 0) {
    const Positions now = positions;
    positions.left -= CrossoverTile::swap_batch;
    if (positions.left > 0) {
      positions.next += CrossoverTile::swap_batch * positions.stride;
      positions.load_batch();
    }
    PARITY_UNROLL
    for (int k = 0; k < CrossoverTile::swap_batch; ++k) {
      if (k >= now.left) break;
      const int place = now.batch[k];
      const Gene wanted = mate[place];
      const Gene displaced = child[place];
      const Gene from = place_of[CrossoverTile::slot(wanted)];
      child[place] = wanted;
      // A gene that sits where the mate has it never moves again, so its entry may go stale.
      child[wanted == displaced ? place : from] = displaced;
      place_of[CrossoverTile::slot(displaced)] = from;
    }
  }
}

template <class Space>
struct CrossoverTuned {
  static constexpr int threads = CrossoverTile::rows;
  using Chunks = ScratchView<Chunk*, Space>;

  Crossover job;
  CrossoverTile tile;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    // One View holds all four parts: on short rows, the cost of making each would show.
    const Chunks children(team.team_scratch(0), tile.chunks);
    Chunk* mates = &children(tile.mates_at);
    auto* places = reinterpret_cast<Gene*>(&children(tile.places_at));
    auto* sources = reinterpret_cast<std::int64_t*>(&children(tile.sources_at));
    // The children are moved as chunks and read as bytes.
    auto* child_genes = reinterpret_cast<Gene*>(children.data());
    const std::int64_t first = std::int64_t{team.league_rank()} * CrossoverTile::rows;
    const int rows = rows_from(job, first, CrossoverTile::rows);
    const int chunks = rows * job.n / chunk_bytes;

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, threads), [&](int thread) {
      // Asked for now, so that it arrives with the parents.
      const int mate = thread < rows ? job.mate[first + thread] : 0;

      // Stage the parents, which lie one after another, as the children's first state.
      const Gene* parents = job.population + first * job.n;
      stage_chunks(children.data(), chunks, thread,
                   [&](int chunk) { return reinterpret_cast<const Chunk*>(parents)[chunk]; });
      const int byte = chunks * chunk_bytes + thread;
      if (byte < rows * job.n) child_genes[byte] = parents[byte];

      // Find where each mate's row starts.
      const auto individual = static_cast<unsigned>(first + thread);
      sources[thread] = std::int64_t{individual - individual % job.island + mate} * job.n;
    });
    team.team_barrier();

    // Gather the aligned chunks that cover each mate, neighbouring threads taking one row.
    const std::int64_t all_chunks = job.individuals * job.n / chunk_bytes;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, threads), [&](int thread) {
      stage_chunks(mates, rows * tile.mate_chunks, thread, [&](int slot) {
        const int row = tile.by_mate_chunks.quotient(slot);
        const std::int64_t chunk = (sources[row] >> 4) + (slot - row * tile.mate_chunks);
        return chunk < all_chunks ? reinterpret_cast<const Chunk*>(job.population)[chunk] : Chunk{};
      });
    });
    team.team_barrier();

    // Cross each child with its mate, one thread to a child.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
      Positions positions{job.position + first + row, job.individuals, job.swaps, {}};
      positions.load_batch();
      const std::int64_t source = sources[row];
      Gene* mate = reinterpret_cast<Gene*>(mates + row * tile.mate_chunks) + (source & 15);
      // The population's last few bytes are in no whole chunk.
      PARITY_NO_UNROLL
      for (int j = job.n - 1; j >= 0 && source + j >= all_chunks * chunk_bytes; --j) {
        mate[j] = job.population[source + j];
      }
      note_places(child_genes, row * job.n, job.n, row, places + 4 * row);
      apply_swaps(positions, mate, child_genes + row * job.n, places + 4 * row);
    });
    team.team_barrier();

    // Store the children as they were loaded.
    Gene* output = job.child + first * job.n;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, chunks), [&](int chunk) {
      reinterpret_cast<Chunk*>(output)[chunk] = children(chunk);
    });
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, chunks * chunk_bytes, rows * job.n),
                         [&](int byte) { output[byte] = child_genes[byte]; });
  }
};

template <class Space>
void crossover_tuned(const Crossover& job, const Workspace& workspace, const Space& space) {
  using Kernel = CrossoverTuned<Space>;
  const CrossoverTile tile(job.n);
  const auto policy = teams<Kernel::threads>(workspace, space, tiles_of(job, CrossoverTile::rows),
                                             Kernel::Chunks::shmem_size(tile.chunks));
  Kokkos::parallel_for("qap_crossover_tuned", policy, Kernel{job, tile});
}

}  // namespace parity::qap
