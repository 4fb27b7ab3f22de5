// Replacement as a masked copy of aligned chunks, whatever the rows' length.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/qap/tiles.hpp"

namespace parity::qap {

template <class Shape, class Space>
struct ReplaceTuned {
  using Wins = ScratchView<std::uint8_t[Shape::rows], Space>;
  using Masks = ScratchView<ReplacementTile::Mask*, Space>;

  Replacement job;
  ReplacementTile tile;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    using Tile = ReplacementTile;
    constexpr int threads = Shape::threads;
    // A host gains nothing from a batch.
    constexpr int batch = is_gpu<Space> ? Shape::batch : 1;
    const Wins wins(team.team_scratch(0));
    const Masks masks(team.team_scratch(0), tile.chunks);
    const std::int64_t first = std::int64_t{team.league_rank()} * Shape::rows;
    const int rows = rows_from(job, first, Shape::rows);
    const int chunks = rows * job.n / (Tile::sector_chunks * chunk_bytes) * Tile::sector_chunks;
    const Gene* child = job.child + first * job.n;
    Gene* parent = job.population + first * job.n;

    // Decide each row and settle its cost.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
      const Cost child_cost = job.child_cost[first + row];
      const Cost cost = job.cost[first + row];
      const bool won = child_wins(child_cost, cost);
      wins(row) = won;
      job.cost[first + row] = won ? child_cost : cost;
    });
    team.team_barrier();

    // Mark the winners' bytes in each chunk. A row marks the chunks that start in it, and only the
    // last of those can reach into later rows.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
      const int end = (row + 1) * job.n;
      const int last = (end - 1) / chunk_bytes;
      unsigned mask = wins(row) * Tile::whole_chunk;
      int chunk = divide_up(row * job.n, chunk_bytes);
      PARITY_NO_UNROLL
      for (; chunk < last; ++chunk) masks(chunk) = mask;
      if (chunk > last || last >= chunks) return;
      for (int next = row + 1, byte = end - last * chunk_bytes; byte < chunk_bytes;
           byte += job.n, ++next) {
        mask ^= (wins(next - 1) ^ wins(next)) * Tile::whole_chunk << byte;
      }
      masks(last) = mask;
    });
    team.team_barrier();

    // Copy every sector that a winner touches, filling it up with the parents' own bytes.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, threads), [&](int thread) {
      for (int start = thread; start < chunks; start += batch * threads) {
        Chunk won[batch] = {};
        Chunk kept[batch] = {};
        unsigned mask[batch];
        bool touched[batch];
        PARITY_UNROLL
        for (int k = 0; k < batch; ++k) {
          const int chunk = start + k * threads;
          mask[k] = chunk < chunks ? masks(chunk) : 0;
          touched[k] = chunk < chunks && (mask[k] | masks(chunk ^ 1)) != 0;
          if (mask[k] != 0) won[k] = reinterpret_cast<const Chunk*>(child)[chunk];
          if (touched[k] && mask[k] != Tile::whole_chunk) {
            kept[k] = reinterpret_cast<const Chunk*>(parent)[chunk];
          }
        }
        PARITY_UNROLL
        for (int k = 0; k < batch; ++k) {
          if (!touched[k]) continue;
          reinterpret_cast<Chunk*>(parent)[start + k * threads] =
              mask[k] == Tile::whole_chunk ? won[k] : blend(won[k], kept[k], mask[k]);
        }
      }
    });
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, chunks * chunk_bytes, rows * job.n),
                         [&](int byte) {
                           if (wins(tile.by_n.quotient(byte)) != 0) parent[byte] = child[byte];
                         });
  }
};

template <class Space>
void replace_tuned(const Replacement& job, const Workspace& workspace, const Space& space) {
  ReplacementTile::with_shape(job.n, [&](auto shape) {
    using Shape = decltype(shape);
    using Kernel = ReplaceTuned<Shape, Space>;
    const ReplacementTile tile(job.n, Shape::rows);
    const auto policy =
        teams<Shape::threads>(workspace, space, tiles_of(job, Shape::rows),
                              Kernel::Wins::shmem_size() + Kernel::Masks::shmem_size(tile.chunks));
    Kokkos::parallel_for("qap_replace_tuned", policy, Kernel{job, tile});
  });
}

}  // namespace parity::qap
