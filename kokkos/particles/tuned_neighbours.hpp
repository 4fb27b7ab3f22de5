// range=neighbours. A team owns a run of sorted particles from one row of cells. Most candidates
// lie beyond the cutoff, so a thread first lists the near ones and then computes only those.
#pragma once

#include "kokkos/particles/buffers.hpp"

namespace parity::particles::kokkos_neighbours {

// A slot fits a byte.
constexpr int chunk_size = 256;
// Three cells of a liquid fit one list.
constexpr int list_size = 64;
// Nine rows, each in up to three images.
constexpr int most_runs = 27;
// Pads the last pack of a chunk, beyond any box and cutoff.
constexpr float far_away = 1e18F;

/// A half-open range of cells, of sorted particles, or of slots in a chunk.
struct Span {
  int begin;
  int end;
};

/// The cells of one adjacent row, in one image of the box, that touch the tile.
template <class Real>
struct Run {
  Span cells;
  Span particles;
  int offset;  ///< from a cell of the tile to the one beside it in this run
  Vector<Real> own_shift;
  Vector<Real> other_shift;
};

/// An array for each axis, so that one wide load serves several candidates.
template <class Real>
struct alignas(16) Scratch {
  Real x[chunk_size];
  Real y[chunk_size];
  Real z[chunk_size];
  std::uint8_t lists[list_size * tuned_tile_size];
  Run<Real> runs[most_runs];
  int run_count;

  KOKKOS_FUNCTION Vector<Real> position(int slot) const { return {x[slot], y[slot], z[slot]}; }
};

template <class Real>
struct Particle {
  Vector<Real> own;
  Sums<Real> sums;
  int cell;
};

/// What a position loses where the other particle lies in the image `side`. Only a coordinate in
/// the last cell ever moves, and that subtraction is exact.
template <class Real>
KOKKOS_INLINE_FUNCTION Vector<Real> shift_of(const Grid<Real>& grid, const Vector<int>& image,
                                             int side) {
  if (grid.narrow()) return {};
  return {image.x == side ? grid.box.x : 0, image.y == side ? grid.box.y : 0,
          image.z == side ? grid.box.z : 0};
}

/// Writes the k-th run of a tile, if it has one. A tile at an end of its row also touches the other
/// end of each row.
template <class Real, class Space>
KOKKOS_INLINE_FUNCTION void plan_run(Scratch<Real>& scratch, int k,
                                     const KokkosBuffers<Real, Space>& buffers,
                                     const Grid<Real>& grid, int first_cell, int last_cell) {
  const int cells = grid.cells.x;
  const Vector<int> first = grid.place(first_cell);
  const int last_x = first.x + last_cell - first_cell;
  const int first_image = cells >= 3 && first.x == 0 ? -1 : 0;
  const int last_image = cells >= 3 && last_x == cells - 1 ? 1 : 0;
  const int images = last_image - first_image + 1;
  const int rows_y = adjacent_count(grid.cells.y);
  const int run_count = images * rows_y * adjacent_count(grid.cells.z);
  if (k == 0) scratch.run_count = run_count;
  if (k >= run_count) return;

  const Adjacent y = adjacent(first.y, k / images % rows_y, grid.cells.y);
  const Adjacent z = adjacent(first.z, k / images / rows_y, grid.cells.z);
  const Vector<int> image{first_image + k % images, y.image, z.image};
  const int row = grid.index(0, y.cell, z.cell);
  const int offset = row - image.x * cells - (first_cell - first.x);
  const Span touching{max(first_cell + offset - 1, row), min(last_cell + offset + 2, row + cells)};
  scratch.runs[k] = {touching,
                     {buffers.start(touching.begin), buffers.start(touching.end)},
                     offset,
                     shift_of(grid, image, 1),
                     shift_of(grid, image, -1)};
}

/// The particles of a run that lie in the three cells beside `cell`.
template <class Real, class Space>
KOKKOS_INLINE_FUNCTION Span candidates_of(const KokkosBuffers<Real, Space>& buffers,
                                          const Run<Real>& run, int cell) {
  const int low = max(cell + run.offset - 1, run.cells.begin);
  const int high = min(cell + run.offset + 2, run.cells.end);
  if (low >= high) return {0, 0};
  return {buffers.start(low), buffers.start(high)};
}

template <class Real>
KOKKOS_INLINE_FUNCTION Sums<Real> add_near(Sums<Real> sums, Vector<Real> own, int own_slot,
                                           Span slots, Scratch<Real>& scratch, int thread,
                                           Real cutoff_squared) {
  constexpr int width = 4;
  using Coordinates = Pack<Real>;
  // The lists are interleaved so that each thread of a warp has a bank to itself.
  std::uint8_t* const list = &scratch.lists[thread % 32 * 4 + thread / 32];

  PARITY_NO_UNROLL
  for (int from = slots.begin & -width; from < slots.end; from += list_size) {
    // List the near candidates without a branch. Whole packs also bring in particles from two
    // cells away, which always fail the test.
    const int to = min(from + list_size, slots.end);
    std::uint8_t* list_end = list;
    PARITY_NO_UNROLL
    for (int slot = from; slot < to; slot += width) {
      PARITY_UNROLL
      for (int part = 0; part < width; part += Coordinates::size) {
        const auto x = *reinterpret_cast<const Coordinates*>(&scratch.x[slot + part]);
        const auto y = *reinterpret_cast<const Coordinates*>(&scratch.y[slot + part]);
        const auto z = *reinterpret_cast<const Coordinates*>(&scratch.z[slot + part]);
        PARITY_UNROLL
        for (int k = 0; k < Coordinates::size; ++k) {
          const Vector<Real> other{x.element[k], y.element[k], z.element[k]};
          *list_end = static_cast<std::uint8_t>(slot + part + k);
          if (squared(own - other) < cutoff_squared) list_end += tuned_tile_size;
        }
      }
    }

    // Add the listed partners.
    PARITY_NO_UNROLL
    for (const std::uint8_t* entry = list; entry < list_end; entry += tuned_tile_size) {
      const int slot = *entry;
      if (slot == own_slot) continue;
      add_pair(sums, own - scratch.position(slot));
      ++sums.partners;
    }
  }
  return sums;
}

/// In a narrow box each pair finds its own nearest image.
template <class Real>
KOKKOS_INLINE_FUNCTION void add_nearest_images(Sums<Real>& sums, const Vector<Real>& own,
                                               int own_slot, Span slots,
                                               const Scratch<Real>& scratch,
                                               const Grid<Real>& grid) {
  PARITY_NO_UNROLL
  for (int slot = slots.begin; slot < slots.end; ++slot) {
    if (slot == own_slot) continue;
    add_if_near(sums, nearest_image(own, scratch.position(slot), grid.box), grid.cutoff_squared);
  }
}

template <class Real, class Space>
struct ParticlesTunedNeighbours {
  using Tile = Threads<Space, tuned_tile_size, /*masked=*/false>;
  static constexpr std::size_t scratch_bytes = aligned_scratch_bytes<Scratch<Real>>(1);

  KokkosBuffers<Real, Space> buffers;
  KokkosTiles<Space> tiles;
  Grid<Real> grid;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Scratch<Real>& scratch = *aligned_scratch<Scratch<Real>>(team, 1);
    const int begin = tiles.bounds(2 * std::int64_t{team.league_rank()});
    const int end = tiles.bounds(2 * std::int64_t{team.league_rank()} + 1);

    // Hold each particle in registers.
    Particle<Real> particles[Tile::most_owned] = {};
    Tile::each(team, [&](int thread, int own) {
      const int index = begin + thread;
      if (index < end) particles[own] = {buffers.position(index), {}, tiles.cell(index)};
    });

    // Plan the runs once, so that the loop over them has little to work out.
    Tile::each(team, [&](int thread, int /*own*/) {
      if (thread < most_runs) {
        plan_run(scratch, thread, buffers, grid, tiles.cell(begin), tiles.cell(end - 1));
      }
    });
    team.team_barrier();

    for (int k = 0; k < scratch.run_count; ++k) {
      const Run<Real>& run = scratch.runs[k];
      for (int chunk = run.particles.begin; chunk < run.particles.end; chunk += chunk_size) {
        const int count = min(run.particles.end - chunk, chunk_size);

        // Stage a chunk of the run, already moved to its image.
        Tile::each(team, [&](int thread, int /*own*/) {
          PARITY_UNROLL
          for (int base = 0; base < chunk_size; base += tuned_tile_size) {
            const int slot = base + thread;
            Vector<Real> other{far_away, 0, 0};
            if (slot < count) other = buffers.position(chunk + slot) - run.other_shift;
            scratch.x[slot] = other.x;
            scratch.y[slot] = other.y;
            scratch.z[slot] = other.z;
          }
        });
        team.team_barrier();

        // Search the three cells beside each particle's own.
        Tile::each(team, [&](int thread, int own) {
          const int index = begin + thread;
          if (index >= end) return;
          Particle<Real>& particle = particles[own];
          const Span near = candidates_of(buffers, run, particle.cell);
          const Span slots{max(near.begin - chunk, 0), min(near.end - chunk, count)};
          const Vector<Real> shifted = particle.own - run.own_shift;
          if (grid.narrow()) {
            add_nearest_images(particle.sums, shifted, index - chunk, slots, scratch, grid);
          } else {
            particle.sums = add_near(particle.sums, shifted, index - chunk, slots, scratch, thread,
                                     grid.cutoff_squared);
          }
        });
        team.team_barrier();
      }
    }

    // Store the results in input order.
    Tile::each(team, [&](int thread, int own) {
      if (begin + thread < end) buffers.store(begin + thread, particles[own].sums);
    });
  }
};

}  // namespace parity::particles::kokkos_neighbours
