// Replacement as a masked copy of aligned chunks, whatever the rows' length.
#pragma once

#include "parity/cuda.hpp"
#include "scenarios/qap/tiles.hpp"

namespace parity::qap {

template <class Shape>
__global__ void __launch_bounds__(Shape::threads)
    qap_replace_tuned(Replacement job, ReplacementTile tile) {
  using Tile = ReplacementTile;
  constexpr int threads = Shape::threads;
  constexpr int batch = Shape::batch;
  __shared__ std::uint8_t wins[Shape::rows];
  extern __shared__ Tile::Mask masks[];
  const int thread = threadIdx.x;
  const std::int64_t first = std::int64_t{blockIdx.x} * Shape::rows;
  const int rows = rows_from(job, first, Shape::rows);
  const int chunks = rows * job.n / (Tile::sector_chunks * chunk_bytes) * Tile::sector_chunks;
  const Gene* child = job.child + first * job.n;
  Gene* parent = job.population + first * job.n;

  // Decide each row and settle its cost.
  PARITY_NO_UNROLL
  for (int row = thread; row < rows; row += threads) {
    const Cost child_cost = job.child_cost[first + row];
    const Cost cost = job.cost[first + row];
    const bool won = child_wins(child_cost, cost);
    wins[row] = won;
    job.cost[first + row] = won ? child_cost : cost;
  }
  __syncthreads();

  // Mark the winners' bytes in each chunk. A row marks the chunks that start in it, and only the
  // last of those can reach into later rows.
  PARITY_NO_UNROLL
  for (int row = thread; row < rows; row += threads) {
    const int end = (row + 1) * job.n;
    const int last = (end - 1) / chunk_bytes;
    unsigned mask = wins[row] * Tile::whole_chunk;
    int chunk = divide_up(row * job.n, chunk_bytes);
    PARITY_NO_UNROLL
    for (; chunk < last; ++chunk) masks[chunk] = mask;
    if (chunk > last || last >= chunks) continue;
    for (int next = row + 1, byte = end - last * chunk_bytes; byte < chunk_bytes;
         byte += job.n, ++next) {
      mask ^= (wins[next - 1] ^ wins[next]) * Tile::whole_chunk << byte;
    }
    masks[last] = mask;
  }
  __syncthreads();

  // Copy every sector that a winner touches, filling it up with the parents' own bytes.
  for (int start = thread; start < chunks; start += batch * threads) {
    Chunk won[batch] = {};
    Chunk kept[batch] = {};
    unsigned mask[batch];
    bool touched[batch];
    PARITY_UNROLL
    for (int k = 0; k < batch; ++k) {
      const int chunk = start + k * threads;
      mask[k] = chunk < chunks ? masks[chunk] : 0;
      touched[k] = chunk < chunks && (mask[k] | masks[chunk ^ 1]) != 0;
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
  PARITY_NO_UNROLL
  for (int byte = chunks * chunk_bytes + thread; byte < rows * job.n; byte += threads) {
    if (wins[tile.by_n.quotient(byte)] != 0) parent[byte] = child[byte];
  }
}

inline void replace_tuned(const Replacement& job, cudaStream_t stream) {
  using Tile = ReplacementTile;
  Tile::with_shape(job.n, [&](auto shape) {
    using Shape = decltype(shape);
    const Tile tile(job.n, Shape::rows);
    qap_replace_tuned<Shape>
        <<<tiles_of(job, Shape::rows), Shape::threads, tile.chunks * sizeof(Tile::Mask), stream>>>(
            job, tile);
  });
  check_launch("qap_replace_tuned");
}

}  // namespace parity::qap
