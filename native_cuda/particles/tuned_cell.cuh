// range=cell. A block owns a run of sorted particles whatever their cells, so no thread is idle.
#pragma once

#include "native_cuda/particles/buffers.cuh"

namespace parity::particles::cuda_cell {

// Enough for all the cells that a tile touches, unless they are larger than a tile.
constexpr int chunk_size = 512;
// A group belongs to the chunk in which it starts, and may reach into the next.
constexpr int staged_size = chunk_size + group_size - 1;

/// Padded, so that a position is one wide load.
template <class Real>
struct alignas(16) Staged {
  Vector<Real> position;
  Real padding;
};

template <class Real>
struct Particle {
  Vector<Real> own;
  Sums<Real> sums;
  int next_group;
  int own_group;
  int groups_end;
};

/// Adds the partners that the main loop leaves out: the particle's own group, in which the cell's
/// last particle stands in for it, and those that fill no group.
template <class Real>
__device__ Particle<Real> start_particle(const CudaBuffers<Real>& buffers, int index, int cell) {
  const int begin = buffers.start[cell];
  const int last = buffers.start[cell + 1] - 1;
  Particle<Real> particle{buffers.position(index),
                          {},
                          begin,
                          index - ((index - begin) & (group_size - 1)),
                          last - ((last - begin) & (group_size - 1))};
  particle.sums.partners = last - begin;
  const auto separation = [&](int other) {
    return particle.own - buffers.position(other == index ? last : other);
  };
  if (particle.own_group < particle.groups_end) {
    Vector<Real> d[group_size];
    PARITY_UNROLL
    for (int k = 0; k < group_size; ++k) d[k] = separation(particle.own_group + k);
    add_group(particle.sums, d);
  }
  PARITY_NO_UNROLL
  for (int other = particle.groups_end; other < last; ++other) {
    add_pair(particle.sums, separation(other));
  }
  return particle;
}

/// Adds the groups that start in this chunk. A thread steps over its own group without a branch.
template <class Real>
__device__ void add_groups(Particle<Real>& particle, const Staged<Real>* staged, int chunk) {
  const int from = particle.next_group - chunk;
  const int own_slot = particle.own_group - chunk;
  const int groups = divide_up(min(particle.groups_end - chunk, chunk_size) - from, group_size);
  if (groups <= 0) return;
  particle.next_group += groups * group_size;
  const bool holds_own = own_slot >= from && particle.own_group < particle.next_group;

  const Staged<Real>* group = staged + from;
  const Staged<Real>* own_group = holds_own ? staged + own_slot : staged + chunk_size;
  PARITY_NO_UNROLL
  for (int left = groups - (holds_own ? 1 : 0); left > 0; --left) {
    if (group == own_group) group += group_size;
    Vector<Real> d[group_size];
    PARITY_UNROLL
    for (int k = 0; k < group_size; ++k) {
      const Staged<Real> other = group[k];
      d[k] = particle.own - other.position;
    }
    add_group(particle.sums, d);
    group += group_size;
  }
}

template <class Real>
__global__ void __launch_bounds__(tuned_tile_size)
    particles_tuned_cell(CudaBuffers<Real> buffers, CudaTiles tiles) {
  __shared__ Staged<Real> staged[staged_size];
  const int thread = threadIdx.x;
  const int begin = tiles.bounds[2 * std::int64_t{blockIdx.x}];
  const int end = tiles.bounds[2 * std::int64_t{blockIdx.x} + 1];
  const int cells_begin = buffers.start[tiles.cell[begin]];
  const int cells_end = buffers.start[tiles.cell[end - 1] + 1];

  // Start each particle with its odd partners.
  const int index = begin + thread;
  Particle<Real> particle{};
  if (index < end) particle = start_particle(buffers, index, tiles.cell[index]);

  for (int chunk = cells_begin; chunk < cells_end; chunk += chunk_size) {
    // Stage a chunk of the cells that the tile touches.
    if (chunk != cells_begin) __syncthreads();
    const int count = min(cells_end - chunk, staged_size);
    for (int slot = thread; slot < count; slot += tuned_tile_size) {
      staged[slot] = {buffers.position(chunk + slot), 0};
    }
    __syncthreads();

    // Add four partners at a time. Threads of one cell read one address, which is a broadcast.
    if (index < end) add_groups(particle, staged, chunk);
  }

  // Store the results in input order.
  if (index < end) buffers.store(index, particle.sums);
}

}  // namespace parity::particles::cuda_cell
