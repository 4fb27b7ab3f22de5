// Evaluation in the order of the genes, not of the places. With q the inverse of p,
//   cost = sum over g and j of flow[q[g]][j] * distance[g][p[j]],
// so all threads look into the same rows of `distance` at once, and read `flow` in whole chunks.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/qap/tiles.hpp"

namespace parity::qap {

template <class Entry, class Space>
struct EvaluateTuned {
  using Tile = EvaluationTile<Entry>;
  using Sum = typename Tile::Sum;
  using Slab = ScratchView<decltype(Tile::Scratch::slab), Space>;
  using Genes = ScratchView<decltype(Tile::Scratch::genes), Space>;
  using Places = ScratchView<decltype(Tile::Scratch::places), Space>;
  using Sums = ScratchView<decltype(Tile::Scratch::sums), Space>;

  Evaluation job;
  Tile tile;

  static std::size_t scratch_bytes() {
    return Slab::shmem_size() + Genes::shmem_size() + Places::shmem_size() + Sums::shmem_size();
  }

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Slab slab(team.team_scratch(0));
    const Genes staged_genes(team.team_scratch(0));
    const Places staged_places(team.team_scratch(0));
    const Sums sums(team.team_scratch(0));
    const auto* flow = static_cast<const Pack<Entry>*>(job.packed_flow);
    const auto* distance = static_cast<const Pack<Entry>*>(job.packed_distance);
    const std::int64_t first = std::int64_t{team.league_rank()} * tile.individuals;
    const int rows = rows_from(job, first, tile.individuals);
    const int strips = rows * tile.strips;

    // Stage each permutation and its inverse. The padding maps to place and gene zero.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, strips), [&](int strip) {
      const int row = tile.by_strips.quotient(strip);
      const int start = (strip - row * tile.strips) * Tile::strip_width;
      const Gene* p = job.population + (first + row) * job.n + start;
      Gene* places = reinterpret_cast<Gene*>(staged_places.data()) + row * tile.width;
      Pack<Gene, Tile::strip_width> genes;
      PARITY_UNROLL
      for (int j = 0; j < Tile::strip_width; ++j) genes.element[j] = start + j < job.n ? p[j] : 0;
      PARITY_UNROLL
      for (int j = 0; j < Tile::strip_width; ++j) {
        if (start + j < job.n) {
          places[genes.element[j]] = start + j;
        } else if (start + j < tile.rows) {
          places[start + j] = 0;
        }
      }
      staged_genes(strip) = genes;
      sums(strip) = 0;
    });

    for (int top = 0; top < tile.rows; top += Tile::slab_rows) {
      // Stage the next rows of `distance`.
      const int slab_rows = tile.rows - top < Tile::slab_rows ? tile.rows - top : Tile::slab_rows;
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slab_rows * tile.strips), [&](int chunk) {
        const int batch = tile.by_strips.quotient(chunk) / Tile::row_batch;
        slab(batch, chunk - batch * Tile::row_batch * tile.strips) =
            distance[top * tile.strips + chunk];
      });
      team.team_barrier();

      // Add their terms, one thread to a strip of an individual's places.
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, strips), [&](int strip) {
        const int row = tile.by_strips.quotient(strip);
        const unsigned column = strip - row * tile.strips;
        const auto* places = &staged_places((row * tile.width + top) / Tile::row_batch);
        const auto genes = staged_genes(strip);
        Sum sum = sums(strip);
        for (int batch = 0; batch < slab_rows / Tile::row_batch; ++batch) {
          const auto* columns = reinterpret_cast<const typename Tile::Column*>(&slab(batch, 0));
          const auto place = places[batch];
          Pack<Entry> flows[Tile::row_batch];
          PARITY_UNROLL
          for (int k = 0; k < Tile::row_batch; ++k) {
            flows[k] = flow[place.element[k] * tile.strips + column];
          }
          PARITY_UNROLL
          for (int j = 0; j < Tile::strip_width; ++j) {
            const auto distances = columns[genes.element[j]];
            PARITY_UNROLL
            for (int k = 0; k < Tile::row_batch; ++k) {
              sum += Sum{flows[k].element[j]} * distances.element[k];
            }
          }
        }
        sums(strip) = sum;
      });
      team.team_barrier();
    }

    // Add up each individual's strips.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
      Sum cost = 0;
      for (int strip = 0; strip < tile.strips; ++strip) {
        cost += sums(row * tile.strips + strip);
      }
      job.cost[first + row] = static_cast<Cost>(cost);
    });
  }
};

template <class Space>
void evaluate_tuned(const Evaluation& job, const Workspace& workspace, const Space& space) {
  with_entry_type(job.entry_bytes, [&](auto entry) {
    using Tile = EvaluationTile<decltype(entry)>;
    using Kernel = EvaluateTuned<decltype(entry), Space>;
    const Tile tile(job.n);
    const auto policy = teams<Tile::threads, Tile::resident>(
        workspace, space, tiles_of(job, tile.individuals), Kernel::scratch_bytes());
    Kokkos::parallel_for("qap_evaluate_tuned", policy, Kernel{job, tile});
  });
}

}  // namespace parity::qap
