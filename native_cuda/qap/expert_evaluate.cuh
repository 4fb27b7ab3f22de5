// Evaluation with what only CUDA has. With q the inverse of p,
//   cost = sum over g and j of flow[q[g]][j] * distance_transposed[p[j]][g],
// so both matrices are read by whole rows. They stay in shared memory, and a warp takes an
// individual: `ldmatrix` gathers eight rows at a time, and transposes those of the second matrix.
#pragma once

#include <algorithm>
#include <utility>

#include "parity/cuda.hpp"
#include "scenarios/qap/stages.hpp"

namespace parity::qap::expert {

inline constexpr int lanes = 32;
inline constexpr int warps = 32;
inline constexpr int group_rows = 8;    // what `ldmatrix` calls a matrix
inline constexpr int piece_bytes = 16;  // of each row
/// Each piece is stored once in each eighth of the banks, so that any eight rows can be read at
/// once.
inline constexpr int copies = 8;
inline constexpr int piece_stride = copies * piece_bytes;
inline constexpr int least_groups = 5;  // shorter rows leave most of a warp idle, and tuned wins
inline constexpr int most_groups = 14;
inline constexpr int place_bytes = 128;  // a warp's inverse permutation

PARITY_FUNCTION int matrix_bytes(int n) { return n * divide_up(n, piece_bytes) * piece_stride; }
inline int shared_bytes(int n) { return 2 * matrix_bytes(n) + warps * place_bytes; }

/// One word from each of up to four groups of rows. Lane l gives the address of row l.
struct Fragment {
  unsigned group[4];
};

#define PARITY_LDMATRIX(shape, outputs, ...)                                          \
  asm volatile("ldmatrix.sync.aligned.m8n8." shape ".shared.b16 " outputs:__VA_ARGS__ \
               : "r"(address))

template <bool transposed>
__device__ Fragment gather(unsigned address, int groups) {
  Fragment got{};
  unsigned* const g = got.group;
  if (groups == 1) {
    if (transposed) PARITY_LDMATRIX("x1.trans", "{%0}, [%1];", "=r"(g[0]));
    if (!transposed) PARITY_LDMATRIX("x1", "{%0}, [%1];", "=r"(g[0]));
  } else if (groups == 2) {
    if (transposed) PARITY_LDMATRIX("x2.trans", "{%0, %1}, [%2];", "=r"(g[0]), "=r"(g[1]));
    if (!transposed) PARITY_LDMATRIX("x2", "{%0, %1}, [%2];", "=r"(g[0]), "=r"(g[1]));
  } else {
    if (transposed)
      PARITY_LDMATRIX("x4.trans", "{%0, %1, %2, %3}, [%4];", "=r"(g[0]), "=r"(g[1]), "=r"(g[2]),
                      "=r"(g[3]));
    if (!transposed)
      PARITY_LDMATRIX("x4", "{%0, %1, %2, %3}, [%4];", "=r"(g[0]), "=r"(g[1]), "=r"(g[2]),
                      "=r"(g[3]));
  }
  return got;
}
#undef PARITY_LDMATRIX

/// Copies a matrix into shared memory. Byte b of each piece holds column `column_of(b)` of it.
template <class Column>
__device__ void stage(uint4* to, Matrix matrix, int n, Column column_of) {
  const int pieces = divide_up(n, piece_bytes);
  for (int piece = threadIdx.x; piece < n * pieces; piece += warps * lanes) {
    unsigned words[4] = {};
    PARITY_UNROLL
    for (int byte = 0; byte < piece_bytes; ++byte) {
      const int column = piece % pieces * piece_bytes + column_of(byte);
      const unsigned entry = column < n ? matrix(piece / pieces, column) : 0;
      words[byte / 4] |= entry << byte % 4 * 8;
    }
    for (int copy = 0; copy < copies; ++copy) {
      to[piece * copies + (piece + copy) % copies] = {words[0], words[1], words[2], words[3]};
    }
  }
}

__device__ inline unsigned sum_over_warp(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
#endif
}

template <int groups>
__global__ void __launch_bounds__(warps* lanes) qap_evaluate_expert(Evaluation job) {
  constexpr int pieces = (groups + 1) / 2;
  constexpr int bands = (groups + 3) / 4;  // of 32 rows
  extern __shared__ uint4 shared[];
  uint4* const flow = shared;
  uint4* const distance = flow + matrix_bytes(job.n) / piece_bytes;
  const int lane = threadIdx.x % lanes;
  const int warp = threadIdx.x / lanes;
  Gene* const places =
      reinterpret_cast<Gene*>(shared) + 2 * matrix_bytes(job.n) + warp * place_bytes;

  // Stage the matrices, with their columns in the order in which the loads below pair them up.
  // Padding columns are zero, so a padding row may be any row.
  stage(flow, {job.flow, job.n, 1}, job.n,
        [](int byte) { return byte / 4 * 2 + byte % 2 + byte % 4 / 2 * 8; });
  stage(distance, {job.distance, 1, job.n}, job.n,
        [](int byte) { return byte / 2 + byte % 2 * 8; });
  for (int band = 0; band < bands; ++band) places[band * lanes + lane] = 0;
  __syncthreads();
  const unsigned own_flow = __cvta_generic_to_shared(flow + lane % copies);
  const unsigned own_distance = __cvta_generic_to_shared(distance + lane % copies);

  for (std::int64_t individual = blockIdx.x * warps + warp; individual < job.individuals;
       individual += gridDim.x * warps) {
    // Invert the permutation. Each lane then knows one row of each band, in either matrix.
    unsigned flow_row[bands];
    unsigned distance_row[bands];
    PARITY_UNROLL
    for (int band = 0; band < bands; ++band) {
      const int place = band * lanes + lane;
      const bool real = band < bands - 1 || place < job.n;
      const int gene = real ? job.population[individual * job.n + place] : 0;
      if (real) places[gene] = place;
      distance_row[band] = own_distance + gene * pieces * piece_stride;
    }
    __syncwarp();
    PARITY_UNROLL
    for (int band = 0; band < bands; ++band) {
      flow_row[band] = own_flow + places[band * lanes + lane] * pieces * piece_stride;
    }
    __syncwarp();

    // Add the terms of 32 genes and 32 places at a time, four to an instruction.
    unsigned sum = 0;
    PARITY_UNROLL
    for (int gene_band = 0; gene_band < bands; ++gene_band) {
      PARITY_UNROLL
      for (int place_band = 0; place_band < bands; ++place_band) {
        Fragment flows[2] = {};
        Fragment distances[2] = {};
        PARITY_UNROLL
        for (int half = 0; half < 2; ++half) {
          if (const int piece = 2 * place_band + half; piece < pieces) {
            flows[half] =
                gather<false>(flow_row[gene_band] + piece * piece_stride, groups - 4 * gene_band);
          }
          if (const int piece = 2 * gene_band + half; piece < pieces) {
            distances[half] = gather<true>(distance_row[place_band] + piece * piece_stride,
                                           groups - 4 * place_band);
          }
        }
        PARITY_UNROLL
        for (int group = 0; group < 4; ++group) {
          PARITY_UNROLL
          for (int half = 0; half < 2; ++half) {
            if (4 * gene_band + group >= groups || 2 * place_band + half >= pieces) continue;
            const unsigned* pair = distances[group / 2].group + 2 * half;
            const unsigned lined_up =
                __byte_perm(pair[0], pair[1], group % 2 == 0 ? 0x6420 : 0x7531);
            sum = __dp4a(flows[half].group[group], lined_up, sum);
          }
        }
      }
    }
    sum = sum_over_warp(sum);
    if (lane == 0) job.cost[individual] = sum;
  }
}

template <int... more>
auto kernel_for(int groups, std::integer_sequence<int, more...> /*all*/) {
  void (*const kernels[])(Evaluation) = {qap_evaluate_expert<least_groups + more>...};
  return kernels[groups - least_groups];
}

inline bool takes(const Evaluation& job, int most_shared_bytes) {
  const int groups = divide_up(job.n, group_rows);
  return job.entry_bytes == 1 && groups >= least_groups && groups <= most_groups &&
         shared_bytes(job.n) <= most_shared_bytes;
}

inline void evaluate(const Evaluation& job, int multiprocessors, cudaStream_t stream) {
  const auto kernel = kernel_for(divide_up(job.n, group_rows),
                                 std::make_integer_sequence<int, most_groups - least_groups + 1>{});
  const int bytes = shared_bytes(job.n);
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
             "asking for shared memory");
  kernel<<<std::min(multiprocessors, tiles_of(job, warps)), warps * lanes, bytes, stream>>>(job);
  check_launch("qap_evaluate_expert");
}

}  // namespace parity::qap::expert
