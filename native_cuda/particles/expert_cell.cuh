// range=cell in f32. Instruction issue bounds it, so it sheds all but the contract's arithmetic:
// the range test of each division, and one load in four. A tile's cells are staged all at once.
#pragma once

#include "native_cuda/expert_division.cuh"
#include "native_cuda/particles/buffers.cuh"
#include "parity/problem.hpp"

namespace parity::particles::expert_cell {

constexpr int staged_groups = 256;
/// A tile's first and last cells may each lie nearly all outside it.
constexpr int fullest_cell = (staged_groups * group_size - tuned_tile_size) / 2;
#if __CUDA_ARCH__ >= 800
constexpr int resident_tiles = 9;
#else
constexpr int resident_tiles = 8;  // all that fit on sm_75
#endif

struct alignas(16) Group {
  Vector<float> member[group_size];
};

template <bool checked>
__device__ float reciprocal(float x) {
  return checked ? 1 / x : unchecked_reciprocal(x);
}

/// The contract's `add_group`.
template <bool checked>
__device__ void add_members(Sums<float>& sums, const Vector<float>& own, const Group group) {
  const Vector<float> d[group_size] = {own - group.member[0], own - group.member[1],
                                       own - group.member[2], own - group.member[3]};
  const float r2[group_size] = {squared(d[0]), squared(d[1]), squared(d[2]), squared(d[3])};
  const float front = r2[0] * r2[1];
  const float back = r2[2] * r2[3];
  const float inverse = reciprocal<checked>(front * back);
  const float front_inverse = inverse * back;
  const float back_inverse = inverse * front;
  add_terms(sums, d[0], r2[0], front_inverse * r2[1]);
  add_terms(sums, d[1], r2[1], front_inverse * r2[0]);
  add_terms(sums, d[2], r2[2], back_inverse * r2[3]);
  add_terms(sums, d[3], r2[3], back_inverse * r2[2]);
}

struct Particle {
  Vector<float> own;
  Vector<float> stand_in;        ///< the cell's last particle
  const Vector<float>* singles;  ///< the partners that fill no group
  int rank;                      ///< within its cell
  int partners;
};

template <bool checked>
__device__ Sums<float> add_partners(const Particle& particle, const Group* groups) {
  const auto [own, stand_in, singles, rank, partners] = particle;
  const int whole_groups = partners >> 2;
  const int own_group = rank >> 2;
  Sums<float> sums{};
  sums.partners = partners;

  // Add the particle's own group, and then those that fill no group.
  if (own_group < whole_groups) {
    const Group staged = groups[own_group];
    Group group;
    PARITY_UNROLL
    for (int k = 0; k < group_size; ++k) {
      const bool is_own = k == (rank & 3);
      const Vector<float> other = staged.member[k];
      group.member[k] = {is_own ? stand_in.x : other.x, is_own ? stand_in.y : other.y,
                         is_own ? stand_in.z : other.z};
    }
    add_members<checked>(sums, own, group);
  }
  const int first_single = whole_groups * group_size;
  PARITY_UNROLL
  for (int k = 0; k < group_size - 1; ++k) {
    if (first_single + k >= partners) break;
    Vector<float> other = stand_in;
    if (first_single + k != rank) other = singles[k];
    const Vector<float> d = own - other;
    add_terms(sums, d, squared(d), reciprocal<checked>(squared(d)));
  }

  // Add the other groups. Addresses in shared memory take one register, and pointers two.
  constexpr unsigned step = sizeof(Group);
  const auto first = static_cast<unsigned>(__cvta_generic_to_shared(groups));
  const unsigned end = first + whole_groups * step;
  const unsigned skipped = first + own_group * step;
  const auto step_over = [&](unsigned& at) {
    asm("{ .reg .pred own; setp.eq.u32 own, %0, %1; @own add.u32 %0, %0, %2; }"
        : "+r"(at)
        : "r"(skipped), "n"(step));
  };
  unsigned at = first;
  step_over(at);
  PARITY_NO_UNROLL
  while (at < end) {
    add_members<checked>(sums, own, *static_cast<const Group*>(__cvta_shared_to_generic(at)));
    at += step;
    step_over(at);
  }
  return sums;
}

static __global__ void __launch_bounds__(tuned_tile_size, resident_tiles)
    particles_expert_cell(CudaBuffers<float> buffers, CudaTiles tiles) {
  __shared__ Group staged[staged_groups];
  const auto* sorted = reinterpret_cast<const Vector<float>*>(buffers.sorted);
  const int thread = threadIdx.x;
  const int2 tile = reinterpret_cast<const int2*>(tiles.bounds)[blockIdx.x];
  const int index = min(tile.x + thread, tile.y - 1);
  const int cell = tiles.cell[index];
  const int begin = buffers.start[cell];
  const int last = buffers.start[cell + 1] - 1;
  const int partners = last - begin;
  const Particle particle{sorted[index], sorted[last], &sorted[last - (partners & 3)],
                          index - begin, partners};

  // Stage the whole groups. No two overlap, so a quarter of each one's start is a slot of its own.
  const int first_slot = buffers.start[tiles.cell[tile.x]] >> 2;
  const int end_slot = buffers.start[tiles.cell[tile.y - 1] + 1] >> 2;
  PARITY_NO_UNROLL
  for (int slot = first_slot + thread; slot < end_slot; slot += tuned_tile_size) {
    const int member = slot * group_size + 3;
    const int* bounds = &buffers.start[tiles.cell[member]];
    const int first = member - ((member - bounds[0]) & 3);
    if (first + group_size > bounds[1]) continue;
    const Vector<float>* from = sorted + first;
    staged[slot - first_slot] = {{from[0], from[1], from[2], from[3]}};
  }
  __syncthreads();
  if (tile.x + thread >= tile.y) return;

  // Add the partners. No divisor is too large, as a cell is under two cutoffs wide, and one that is
  // too small spoils the sums.
  const Group* groups = &staged[(begin >> 2) - first_slot];
  Sums<float> sums = add_partners<false>(particle, groups);
  if (!isfinite(sums.attraction)) sums = add_partners<true>(particle, groups);
  buffers.store(index, sums);
}

inline bool takes(const Problem& problem) {
  if (problem.parameters.precision() != Type::f32) return false;
  const Array& starts = problem.array("start");
  const int* start = starts.data<int>();
  for (std::int64_t cell = 0; cell + 1 < starts.size(); ++cell) {
    if (start[cell + 1] - start[cell] > fullest_cell) return false;
  }
  return true;
}

inline Launch prepare(Workspace& workspace, int blocks) {
  const CudaBuffers<float> buffers(workspace);
  const CudaTiles tiles(workspace);

  return [=, stream = workspace.stream()] {
    particles_expert_cell<<<blocks, tuned_tile_size, 0, stream>>>(buffers, tiles);
    check_launch("particles_expert_cell");
  };
}

}  // namespace parity::particles::expert_cell
