// range=cell. A block owns a run of sorted particles whatever their cells, so no thread is idle.
#pragma once

#include "native_cuda/particles/buffers.cuh"

namespace parity::particles::cuda_cell {

// Enough for all the cells that a tile touches, unless they are larger than a tile.
constexpr int chunk_size = 512;
// The last group of a chunk may reach past its end, and may be read one group ahead.
constexpr int staged_size = chunk_size + 2 * group_size - 1;

/// Padded, so that a position is one wide load.
template <class Real>
struct alignas(16) Staged {
  Vector<Real> position;
  Real padding;
};

/// Groups are counted from the start of the current chunk.
template <class Real>
struct Particle {
  Vector<Real> own;
  Sums<Real> sums;
  int next_group;
  int own_group;
  int groups_end;  ///< without its own
};

/// Adds the partners that the main loop leaves out: the particle's own group, in which the cell's
/// last particle stands in for it, and those that fill no group.
template <class Real>
__device__ Particle<Real> start_particle(const CudaBuffers<Real>& buffers, int index, int cell,
                                         int chunk) {
  const int begin = buffers.start[cell];
  const int last = buffers.start[cell + 1] - 1;
  const int own_group = index - ((index - begin) & (group_size - 1));
  const int groups_end = last - ((last - begin) & (group_size - 1));
  const Vector<Real> own = buffers.position(index);
  const auto separation = [&](int other) {
    return own - buffers.position(other == index ? last : other);
  };

  Sums<Real> sums{};
  sums.partners = last - begin;
  const bool has_own_group = own_group < groups_end;
  if (has_own_group) add_group(sums, [&](int k) { return separation(own_group + k); });
  PARITY_NO_UNROLL
  for (int other = groups_end; other < last; ++other) add_pair(sums, separation(other));

  const int others_end = has_own_group ? groups_end - group_size : groups_end;
  return {own, sums, begin - chunk, own_group - chunk, others_end - chunk};
}

/// Adds the groups that start in this chunk. From its own group on, a thread reads one group ahead.
template <class Real>
__device__ Particle<Real> add_groups(Particle<Real> particle, const Staged<Real>* staged) {
  // Counting from the end makes the loop stop at zero, and leaves all set for the next chunk.
  const int end = min(particle.groups_end, chunk_size);
  const Staged<Real>* staged_end = staged + end;
  particle.next_group -= end;
  particle.own_group -= end;
  particle.groups_end -= end;
  PARITY_NO_UNROLL
  for (; particle.next_group < 0; particle.next_group += group_size) {
    const Staged<Real>* group = staged_end + particle.next_group;
    if (particle.next_group >= particle.own_group) group += group_size;
    add_group(particle.sums, [&](int k) {
      const Staged<Real> other = group[k];
      return particle.own - other.position;
    });
  }
  return particle;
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
  if (index < end) particle = start_particle(buffers, index, tiles.cell[index], cells_begin);

  for (int chunk = cells_begin; chunk < cells_end; chunk += chunk_size) {
    // Stage a chunk of the cells that the tile touches.
    if (chunk != cells_begin) __syncthreads();
    const int count = min(cells_end - chunk, staged_size);
    PARITY_NO_UNROLL
    for (int slot = thread; slot < count; slot += tuned_tile_size) {
      staged[slot] = {buffers.position(chunk + slot), 0};
    }
    __syncthreads();

    // Add four partners at a time. Threads of one cell read one address, which is a broadcast.
    if (index < end) particle = add_groups(particle, staged);
  }

  // Store the results in input order.
  if (index < end) buffers.store(index, particle.sums);
}

}  // namespace parity::particles::cuda_cell
