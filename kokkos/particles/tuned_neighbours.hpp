// range=neighbours. Most candidates lie beyond the cutoff, so a thread first lists those that pass
// a sieve, from all 27 cells, and then computes only them. The lists of a warp are about equally
// long.
#pragma once

#include <algorithm>

#include "kokkos/particles/buffers.hpp"
#include "scenarios/particles/sieve.hpp"

namespace parity::particles::kokkos_neighbours {

constexpr int tag_team_size = 256;
/// In f32 the CUDA twin leaves registers for one more block than it asks for. A team must ask.
template <class Real>
constexpr int resident_teams = std::min(resident_lists + (sizeof(Real) == 4 ? 1 : 0),
                                        most_resident_threads / tuned_tile_size);
/// From one entry of a thread's list to the next. In scratch, a team's lists are interleaved.
template <class Space>
constexpr int list_stride = teams_lose_cache<Space> ? 1 : tuned_tile_size;

template <class Real, class Space>
struct Job {
  KokkosBuffers<Real, Space> buffers;
  KokkosTiles<Space> tiles;
  BufferView<std::uint32_t*, Space> tags;
  // Two more Views would take a launch past 512 bytes, and so through constant memory.
  Planar<Real>* planar;
  Real* height;
  int count;
  Grid<Real> grid;
  Sieve sieve;
};

/// A batch of blanks follows the last particle, so that every load is whole.
template <class Real, class Space>
struct ParticlesTags {
  Job<Real, Space> job;

  KOKKOS_FUNCTION void operator()(int index) const {
    // Tag each particle, and copy its position.
    Vector<Real> position = job.buffers.position(min(index, job.count - 1));
    job.tags(index) = Sieve::tag(job.sieve.fixed(position));
    if (index >= job.count) position.z = nowhere<Real>;
    job.planar[index] = {position.x, position.y};
    job.height[index] = position.z;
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

/// Adds the listed candidates in order. Blanks fill the last batch, so that no load needs a test.
template <int batch, bool sees_images, class Real, class Space>
KOKKOS_INLINE_FUNCTION void add_listed(const Job<Real, Space>& job, Particle<Real>& particle,
                                       const Passed* entry, Passed* end) {
  static_assert(batch <= sift_batch);
  const Passed blanks = Passed::from(job.count, ~0U);
  *end = blanks;
  Passed passed = *entry;
  PARITY_NO_UNROLL
  while (passed.base != blanks.base) {
    Vector<Real> position[batch];
    PARITY_UNROLL
    for (int k = 0; k < batch; ++k) {
      const int other = passed.take();
      const Planar<Real> planar = job.planar[other];
      position[k] = {planar.x, planar.y, job.height[other]};
      if (passed.mask == 0) passed = *(entry += list_stride<Space>);
    }
    PARITY_UNROLL
    for (const Vector<Real>& other : position) {
      particle.template add_candidate<sees_images>(other, job.grid);
    }
  }
}

template <class Real, class Space>
KOKKOS_INLINE_FUNCTION Sums<Real> add_neighbours(const Job<Real, Space>& job, int tile_begin,
                                                 int tile_end, int index, Passed* list) {
  const Vector<int>& cells = job.grid.cells;
  const int cell = job.tiles.cell(index);
  const Vector<int> place = job.grid.place(cell);
  const int run = index - ((index - tile_begin) & (agreeing_run - 1));
  const int before = cell - job.tiles.cell(run);
  const int after = job.tiles.cell(min(run + agreeing_run, tile_end) - 1) - cell;
  const bool sees_images = on_surface(job.grid, place, before, after);
  Particle<Real> particle{job.buffers.position(index), {}};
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
          if (listed == list + (list_size - 1) * list_stride<Space>) {
            add_listed<1, true>(job, particle, list, listed);
            listed = list;
          }
          *listed = Passed::from(from, mask);
          listed += list_stride<Space>;
        }
      }
    }
  }

  // Add the partners among those that passed.
  if (sees_images) {
    add_listed<2, true>(job, particle, list, listed);
  } else {
    add_listed<partner_batch<Real>, false>(job, particle, list, listed);
  }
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
      job.buffers.store(index, add_neighbours(job, begin, end, index, &lists(0, index - begin)));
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
    const int begin = job.tiles.bounds(2 * tile);
    const int end = job.tiles.bounds(2 * tile + 1);
    const int index = begin + static_cast<int>(thread % tuned_tile_size);
    Passed list[list_size];
    if (index < end) job.buffers.store(index, add_neighbours(job, begin, end, index, list));
  }
};

template <class Real, class Space>
Launch neighbours_launch(const Workspace& workspace, const Space& space,
                         const Job<Real, Space>& job, int league) {
  const char* const label = "particles_tuned_neighbours";
  if constexpr (teams_lose_cache<Space>) {
    using Kernel = ParticlesFlatNeighbours<Real, Space>;
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                              Kokkos::LaunchBounds<tuned_tile_size, resident_teams<Real>>>
        threads(space, 0, std::int64_t{league} * tuned_tile_size);
    return [=] { Kokkos::parallel_for(label, threads, Kernel{job}); };
  } else {
    using Kernel = ParticlesTunedNeighbours<Real, Space>;
    const auto tiles = teams<tuned_tile_size, resident_teams<Real>>(workspace, space, league,
                                                                    Kernel::Lists::shmem_size());
    return [=] { Kokkos::parallel_for(label, tiles, Kernel{job}); };
  }
}

template <class Real, class Space>
Launch prepare(Workspace& workspace, const Space& space, int league) {
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const auto count = static_cast<int>(workspace.shape("origin")[0]);
  const int places = count + sift_batch;
  const Job<Real, Space> job{KokkosBuffers<Real, Space>(workspace),
                             KokkosTiles<Space>(workspace),
                             flat<Space>(workspace.temporary<std::uint32_t>("tags", places)),
                             workspace.temporary<Planar<Real>>("planar", places),
                             workspace.temporary<Real>("height", places),
                             count,
                             grid,
                             Sieve(grid)};
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<int>, Kokkos::LaunchBounds<tag_team_size>>
      particles(space, 0, places);
  const Launch add_all = neighbours_launch(workspace, space, job, league);

  return [=] {
    if (league == 0) return;
    Kokkos::parallel_for("particles_tags", particles, ParticlesTags<Real, Space>{job});
    add_all();
  };
}

}  // namespace parity::particles::kokkos_neighbours
