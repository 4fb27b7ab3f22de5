// range=neighbours. A block owns a run of sorted particles from one row of cells. Most candidates
// lie beyond the cutoff, so a thread first lists the near ones and then computes only those.
#pragma once

#include "native_cuda/particles/buffers.cuh"

namespace parity::particles::cuda_neighbours {

// A slot fits a byte.
constexpr int chunk_size = 256;
// Three cells of a liquid fit one list.
constexpr int list_size = 64;
// Pads the last pack of a chunk, beyond any box and cutoff.
constexpr float far_away = 1e18F;

/// An array for each axis, so that one wide load serves several candidates.
template <class Real>
struct alignas(16) Scratch {
  Real x[chunk_size];
  Real y[chunk_size];
  Real z[chunk_size];
  std::uint8_t lists[list_size * tuned_tile_size];

  __device__ Vector<Real> position(int slot) const { return {x[slot], y[slot], z[slot]}; }
};

template <class Real>
struct Particle {
  Vector<Real> own;
  Sums<Real> sums;
  int x;  ///< of its cell
};

/// Sorted particles, or slots of a chunk.
struct Span {
  int begin;
  int end;
};

/// The particles in cells `first` - 1 to `last` + 1 of a row, as far as they lie in one image.
template <class Real>
__device__ Span span_of(const CudaBuffers<Real>& buffers, int cells, int row, int first, int last,
                        int image) {
  const int low = max(first - 1 - image * cells, 0);
  const int high = min(last + 2 - image * cells, cells);
  if (low >= high) return {0, 0};
  return {buffers.start[row + low], buffers.start[row + high]};
}

/// What a position loses where the other particle lies in the image `side`. Only a coordinate in
/// the last cell ever moves, and that subtraction is exact.
template <class Real>
__device__ Vector<Real> shift_of(const Grid<Real>& grid, const Vector<int>& image, int side) {
  if (grid.narrow()) return {};
  return {image.x == side ? grid.box.x : 0, image.y == side ? grid.box.y : 0,
          image.z == side ? grid.box.z : 0};
}

template <class Real>
__device__ void add_near(Sums<Real>& sums, const Vector<Real>& own, int own_slot, Span slots,
                         Scratch<Real>& scratch, int thread, Real cutoff_squared) {
  constexpr int width = 4;
  using Coordinates = Pack<Real>;
  // The lists are interleaved so that each thread of a warp has a bank to itself.
  const int list = thread % 32 * 4 + thread / 32;

  PARITY_NO_UNROLL
  for (int from = slots.begin & -width; from < slots.end; from += list_size) {
    // List the near candidates without a branch. Whole packs also bring in particles from two
    // cells away, which always fail the test.
    const int to = min(from + list_size, slots.end);
    int list_end = list;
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
          scratch.lists[list_end] = static_cast<std::uint8_t>(slot + part + k);
          if (squared(own - other) < cutoff_squared) list_end += tuned_tile_size;
        }
      }
    }

    // Add the listed partners.
    PARITY_NO_UNROLL
    for (int entry = list; entry < list_end; entry += tuned_tile_size) {
      const int slot = scratch.lists[entry];
      if (slot == own_slot) continue;
      add_pair(sums, own - scratch.position(slot));
      ++sums.partners;
    }
  }
}

/// In a narrow box each pair finds its own nearest image.
template <class Real>
__device__ void add_nearest_images(Sums<Real>& sums, const Vector<Real>& own, int own_slot,
                                   Span slots, const Scratch<Real>& scratch,
                                   const Grid<Real>& grid) {
  PARITY_NO_UNROLL
  for (int slot = slots.begin; slot < slots.end; ++slot) {
    if (slot == own_slot) continue;
    add_if_near(sums, nearest_image(own, scratch.position(slot), grid.box), grid.cutoff_squared);
  }
}

template <class Real>
__global__ void __launch_bounds__(tuned_tile_size)
    particles_tuned_neighbours(CudaBuffers<Real> buffers, CudaTiles tiles, Grid<Real> grid) {
  __shared__ Scratch<Real> scratch;
  const int thread = threadIdx.x;
  const int begin = tiles.bounds[2 * std::int64_t{blockIdx.x}];
  const int end = tiles.bounds[2 * std::int64_t{blockIdx.x} + 1];
  const Vector<int> first = grid.place(tiles.cell[begin]);
  const int own_row = grid.index(0, first.y, first.z);
  const int last_x = tiles.cell[end - 1] - own_row;

  // Hold each particle in registers.
  const int index = begin + thread;
  Particle<Real> particle{};
  if (index < end) particle = {buffers.position(index), {}, tiles.cell[index] - own_row};

  const auto visit = [&](int row, const Vector<int>& image) {
    const Span run = span_of(buffers, grid.cells.x, row, first.x, last_x, image.x);
    for (int chunk = run.begin; chunk < run.end; chunk += chunk_size) {
      const int count = min(run.end - chunk, chunk_size);

      // Stage a chunk of the row, already moved to its image.
      PARITY_UNROLL
      for (int base = 0; base < chunk_size; base += tuned_tile_size) {
        const int slot = base + thread;
        Vector<Real> other{far_away, 0, 0};
        if (slot < count) other = buffers.position(chunk + slot) - shift_of(grid, image, -1);
        scratch.x[slot] = other.x;
        scratch.y[slot] = other.y;
        scratch.z[slot] = other.z;
      }
      __syncthreads();

      // Search the three cells beside each particle's own.
      if (index < end) {
        const Span near = span_of(buffers, grid.cells.x, row, particle.x, particle.x, image.x);
        const Span slots{max(near.begin - chunk, 0), min(near.end - chunk, count)};
        const Vector<Real> own = particle.own - shift_of(grid, image, 1);
        if (grid.narrow()) {
          add_nearest_images(particle.sums, own, index - chunk, slots, scratch, grid);
        } else {
          add_near(particle.sums, own, index - chunk, slots, scratch, thread, grid.cutoff_squared);
        }
      }
      __syncthreads();
    }
  };

  // Visit the adjacent rows. A tile at an end of its row also visits the other end.
  const bool wraps = grid.cells.x >= 3;
  const int first_image = wraps && first.x == 0 ? -1 : 0;
  const int last_image = wraps && last_x == grid.cells.x - 1 ? 1 : 0;
  for (int kz = 0; kz < adjacent_count(grid.cells.z); ++kz) {
    const Adjacent z = adjacent(first.z, kz, grid.cells.z);
    for (int ky = 0; ky < adjacent_count(grid.cells.y); ++ky) {
      const Adjacent y = adjacent(first.y, ky, grid.cells.y);
      for (int image = first_image; image <= last_image; ++image) {
        visit(grid.index(0, y.cell, z.cell), {image, y.image, z.image});
      }
    }
  }

  // Store the results in input order.
  if (index < end) buffers.store(index, particle.sums);
}

}  // namespace parity::particles::cuda_neighbours
