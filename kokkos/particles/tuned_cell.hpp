// range=cell. A team owns a run of sorted particles whatever their cells, so no thread is idle.
#pragma once

#include "kokkos/particles/buffers.hpp"
#include "kokkos/threads.hpp"

namespace parity::particles::kokkos_cell {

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

/// Groups are counted from the start of the current chunk.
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
template <class Real, class Space>
KOKKOS_INLINE_FUNCTION Particle<Real> start_particle(const KokkosBuffers<Real, Space>& buffers,
                                                     int index, int cell, int chunk) {
  const int begin = buffers.start(cell);
  const int last = buffers.start(cell + 1) - 1;
  const int own_group = index - ((index - begin) & (group_size - 1));
  const int groups_end = last - ((last - begin) & (group_size - 1));
  const Vector<Real> own = buffers.position(index);
  const auto separation = [&](int other) {
    return own - buffers.position(other == index ? last : other);
  };

  Sums<Real> sums{};
  sums.partners = last - begin;
  if (own_group < groups_end) add_group(sums, [&](int k) { return separation(own_group + k); });
  PARITY_NO_UNROLL
  for (int other = groups_end; other < last; ++other) add_pair(sums, separation(other));

  const int first_group = own_group == begin ? begin + group_size : begin;
  return {own, sums, first_group - chunk, own_group - chunk, groups_end - chunk};
}

/// Adds the groups that start in this chunk. A thread steps over its own group without a branch.
template <class Real, class Scratch>
KOKKOS_INLINE_FUNCTION Particle<Real> add_groups(Particle<Real> particle, const Scratch& staged) {
  const int end = min(particle.groups_end, chunk_size);
  int slot = particle.next_group;
  PARITY_NO_UNROLL
  while (slot < end) {
    add_group(particle.sums, [&](int k) {
      const Staged<Real> other = staged(slot + k);
      return particle.own - other.position;
    });
    slot += slot == particle.own_group - group_size ? 2 * group_size : group_size;
  }
  return {particle.own, particle.sums, slot - chunk_size, particle.own_group - chunk_size,
          particle.groups_end - chunk_size};
}

template <class Real, class Space>
struct ParticlesTunedCell {
  using Chunk = ScratchView<Staged<Real>[staged_size], Space>;

  KokkosBuffers<Real, Space> buffers;
  KokkosTiles<Space> tiles;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Chunk staged(team.team_scratch(0));
    const int begin = tiles.bounds(2 * std::int64_t{team.league_rank()});
    const int end = tiles.bounds(2 * std::int64_t{team.league_rank()} + 1);
    const int cells_begin = buffers.start(tiles.cell(begin));
    const int cells_end = buffers.start(tiles.cell(end - 1) + 1);
    const auto tile = Kokkos::TeamThreadRange(team, end - begin);

    // Start each particle with its odd partners.
    Kept<Particle<Real>, Space, tuned_tile_size> particles{};
    Kokkos::parallel_for(tile, [&](int i) {
      particles[i] = start_particle(buffers, begin + i, tiles.cell(begin + i), cells_begin);
    });

    for (int chunk = cells_begin; chunk < cells_end; chunk += chunk_size) {
      // Stage a chunk of the cells that the tile touches.
      if (chunk != cells_begin) team.team_barrier();
      const int count = min(cells_end - chunk, staged_size);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](int slot) {
        staged(slot) = {buffers.position(chunk + slot), 0};
      });
      team.team_barrier();

      // Add four partners at a time. Threads of one cell read one address, which is a broadcast.
      Kokkos::parallel_for(tile, [&](int i) { particles[i] = add_groups(particles[i], staged); });
    }

    // Store the results in input order.
    Kokkos::parallel_for(tile, [&](int i) { buffers.store(begin + i, particles[i].sums); });
  }
};

template <class Real, class Space>
Launch prepare(Workspace& workspace, const Space& space, int league) {
  using Kernel = ParticlesTunedCell<Real, Space>;
  const Kernel kernel{KokkosBuffers<Real, Space>(workspace), KokkosTiles<Space>(workspace)};
  const auto policy = teams<tuned_tile_size>(workspace, space, league, Kernel::Chunk::shmem_size());
  return [=] { Kokkos::parallel_for("particles_tuned_cell", policy, kernel); };
}

}  // namespace parity::particles::kokkos_cell
