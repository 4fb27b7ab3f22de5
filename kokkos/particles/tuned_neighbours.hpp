// range=neighbours. Most candidates lie beyond the cutoff, so a thread first lists those that pass
// a sieve, from all 27 cells, and then computes only them. The lists of a warp are about equally
// long.
#pragma once

#include "kokkos/particles/buffers.hpp"
#include "scenarios/particles/sieve.hpp"

namespace parity::particles::kokkos_neighbours {

constexpr int tag_team_size = 256;
/// From one entry of a thread's list to the next. In scratch, a team's lists are interleaved.
template <class Space>
constexpr int list_stride = teams_lose_cache<Space> ? 1 : tuned_tile_size;

template <class Real, class Space>
struct Job {
  KokkosBuffers<Real, Space> buffers;
  KokkosTiles<Space> tiles;
  BufferView<std::uint32_t*, Space> tags;
  int count;
  Grid<Real> grid;
  Sieve sieve;
};

/// The tags go on for a batch past the last particle, so that every load is whole.
template <class Real, class Space>
struct ParticlesTags {
  Job<Real, Space> job;

  KOKKOS_FUNCTION void operator()(int index) const {
    // Tag each particle.
    job.tags(index) = Sieve::tag(job.sieve.fixed(job.buffers.position(min(index, job.count - 1))));
  }
};

/// Which of `count` particles pass the sieve, or of 32 if there are more. Higher bits are junk.
template <class Real, class Space>
KOKKOS_INLINE_FUNCTION std::uint32_t sift(const Job<Real, Space>& job, std::uint32_t probe,
                                          int from, int count) {
  const auto* tags = reinterpret_cast<const Tags*>(&job.tags(from));
  std::uint32_t mask = 0;
  PARITY_UNROLL
  for (int batch = mask_bits / sift_batch - 1; batch >= 0; --batch) {
    if (batch > 0 && batch * sift_batch >= count) continue;
    mask = job.sieve.sift(job.sieve.sift(mask, tags[2 * batch + 1], probe), tags[2 * batch], probe);
  }
  return mask;
}

/// Adds the listed candidates in order.
template <class Real, class Space>
KOKKOS_INLINE_FUNCTION void add_listed(const Job<Real, Space>& job, Particle<Real>& particle,
                                       const Passed* entry, const Passed* end) {
  if (entry == end) return;
  Passed passed = *entry;
  entry += list_stride<Space>;
  PARITY_NO_UNROLL
  do {
    bool exists[partner_batch<Real>];
    Vector<Real> position[partner_batch<Real>];
    PARITY_UNROLL
    for (int k = 0; k < partner_batch<Real>; ++k) {
      // Past the end of the list, any particle will do.
      exists[k] = k == 0 || passed.mask != 0;
      if (!exists[k]) passed = Passed::from(0, 1);
      position[k] = job.buffers.position(passed.take());
      if (passed.mask == 0 && entry != end) {
        passed = *entry;
        entry += list_stride<Space>;
      }
    }
    PARITY_UNROLL
    for (int k = 0; k < partner_batch<Real>; ++k) {
      if (exists[k]) particle.add_candidate(position[k], job.grid);
    }
  } while (passed.mask != 0);
}

template <class Real, class Space>
KOKKOS_INLINE_FUNCTION Sums<Real> add_neighbours(const Job<Real, Space>& job, int index,
                                                 Passed* list) {
  const Vector<int>& cells = job.grid.cells;
  const Vector<int> place = job.grid.place(job.tiles.cell(index));
  Particle<Real> particle{job.buffers.position(index), {}, on_surface(job.grid, place)};
  const Sieve::Fixed own = job.sieve.fixed(particle.own);
  // A cell at an end of its row also touches the other end of each row.
  const int first_image = cells.x >= 3 && place.x == 0 ? -1 : 0;
  const int last_image = cells.x >= 3 && place.x == cells.x - 1 ? 1 : 0;
  Passed* listed = list;

  // Sift the adjacent cells of each row together, since their particles lie side by side.
  PARITY_NO_UNROLL
  for (int kz = 0; kz < adjacent_count(cells.z); ++kz) {
    const Adjacent z = adjacent(place.z, kz, cells.z);
    PARITY_NO_UNROLL
    for (int ky = 0; ky < adjacent_count(cells.y); ++ky) {
      const Adjacent y = adjacent(place.y, ky, cells.y);
      const int row = job.grid.index(0, y.cell, z.cell);
      PARITY_NO_UNROLL
      for (int image = first_image; image <= last_image; ++image) {
        const int x = place.x - image * cells.x;
        const int begin = job.buffers.start(row + max(x - 1, 0));
        const int end = job.buffers.start(row + min(x + 2, cells.x));
        const std::uint32_t probe = job.sieve.probe(own, {image, y.image, z.image});
        PARITY_NO_UNROLL
        for (int from = begin & -Tags::size; from < end; from += mask_bits) {
          const std::uint32_t mask =
              sift(job, probe, from, end - from) & wanted_bits(from, begin, end, index);
          if (mask == 0) continue;
          if (listed == list + list_size * list_stride<Space>) {
            add_listed(job, particle, list, listed);
            listed = list;
          }
          *listed = Passed::from(from, mask);
          listed += list_stride<Space>;
        }
      }
    }
  }

  // Add the partners among those that passed.
  add_listed(job, particle, list, listed);
  return particle.sums;
}

template <class Real, class Space>
struct ParticlesTunedNeighbours {
  using Lists = ScratchView<Passed[list_size][tuned_tile_size], Space>;

  Job<Real, Space> job;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Lists lists(team.team_scratch(0));
    const int begin = job.tiles.bounds(2 * std::int64_t{team.league_rank()});
    const int end = job.tiles.bounds(2 * std::int64_t{team.league_rank()} + 1);

    // Store the results in input order. Each thread has its own list, so none waits for another.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, begin, end), [&](int index) {
      job.buffers.store(index, add_neighbours(job, index, &lists(0, index - begin)));
    });
  }
};

/// The same with no team, for a Kokkos whose teams would lack the cache to gather positions
/// through. The lists are then in local memory, which is slower than scratch.
template <class Real, class Space>
struct ParticlesFlatNeighbours {
  Job<Real, Space> job;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t tile = thread / tuned_tile_size;
    const int index = job.tiles.bounds(2 * tile) + static_cast<int>(thread % tuned_tile_size);
    Passed list[list_size];
    if (index >= job.tiles.bounds(2 * tile + 1)) return;
    job.buffers.store(index, add_neighbours(job, index, list));
  }
};

template <class Real, class Space>
Launch neighbours_launch(const Workspace& workspace, const Space& space,
                         const Job<Real, Space>& job, int league) {
  const char* const label = "particles_tuned_neighbours";
  if constexpr (teams_lose_cache<Space>) {
    using Kernel = ParticlesFlatNeighbours<Real, Space>;
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                              Kokkos::LaunchBounds<tuned_tile_size, resident_lists>>
        threads(space, 0, std::int64_t{league} * tuned_tile_size);
    return [=] { Kokkos::parallel_for(label, threads, Kernel{job}); };
  } else {
    using Kernel = ParticlesTunedNeighbours<Real, Space>;
    const auto tiles = teams<tuned_tile_size, resident_lists>(workspace, space, league,
                                                              Kernel::Lists::shmem_size());
    return [=] { Kokkos::parallel_for(label, tiles, Kernel{job}); };
  }
}

template <class Real, class Space>
Launch prepare(Workspace& workspace, const Space& space, int league) {
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const auto count = static_cast<int>(workspace.shape("origin")[0]);
  const auto tags = flat<Space>(workspace.temporary<std::uint32_t>("tags", count + sift_batch));
  const Job<Real, Space> job{KokkosBuffers<Real, Space>(workspace),
                             KokkosTiles<Space>(workspace),
                             tags,
                             count,
                             grid,
                             Sieve(grid)};
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<int>, Kokkos::LaunchBounds<tag_team_size>>
      particles(space, 0, count + sift_batch);
  const Launch add_all = neighbours_launch(workspace, space, job, league);

  return [=] {
    if (league == 0) return;
    Kokkos::parallel_for("particles_tags", particles, ParticlesTags<Real, Space>{job});
    add_all();
  };
}

}  // namespace parity::particles::kokkos_neighbours
