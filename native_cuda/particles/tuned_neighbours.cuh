// range=neighbours. Most candidates lie beyond the cutoff, so a thread first lists those that pass
// a sieve, from all 27 cells, and then computes only them. The lists of a warp are about equally
// long.
#pragma once

#include "native_cuda/particles/buffers.cuh"
#include "scenarios/particles/sieve.hpp"

namespace parity::particles::cuda_neighbours {

constexpr int tag_block_size = 256;

template <class Real>
struct Job {
  CudaBuffers<Real> buffers;
  CudaTiles tiles;
  std::uint32_t* tags;
  Planar<Real>* planar;
  Real* height;
  int count;
  Grid<Real> grid;
  Sieve sieve;
};

/// A batch of blanks follows the last particle, so that every load is whole.
template <class Real>
__global__ void particles_tags(Job<Real> job) {
  // Tag each particle, and copy its position.
  const int index = blockIdx.x * tag_block_size + threadIdx.x;
  if (index >= job.count + sift_batch) return;
  Vector<Real> position = job.buffers.position(min(index, job.count - 1));
  job.tags[index] = Sieve::tag(job.sieve.fixed(position));
  if (index >= job.count) position.z = nowhere<Real>;
  job.planar[index] = {position.x, position.y};
  job.height[index] = position.z;
}

/// Which of `count` particles pass the sieve, or of 32 if there are more. Higher bits are junk.
template <class Real>
__device__ std::uint32_t sift(const Job<Real>& job, std::uint32_t probe, int from, int count) {
  const auto* tags = reinterpret_cast<const Tags*>(&job.tags[from]);
  std::uint32_t mask = 0;
  PARITY_UNROLL
  for (int batch = mask_bits / sift_batch - 1; batch >= 0; --batch) {
    if (batch > 0 && batch * sift_batch >= count) continue;
    mask = job.sieve.sift(job.sieve.sift(mask, tags[2 * batch + 1], probe), tags[2 * batch], probe);
  }
  return mask;
}

/// Adds the listed candidates in order. Blanks fill the last batch, so that no load needs a test.
template <int batch, bool sees_images, class Real>
__device__ void add_listed(const Job<Real>& job, Particle<Real>& particle, const Passed* entry,
                           Passed* end) {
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
      if (passed.mask == 0) passed = *(entry += tuned_tile_size);
    }
    PARITY_UNROLL
    for (const Vector<Real>& other : position) {
      particle.template add_candidate<sees_images>(other, job.grid);
    }
  }
}

template <class Real>
__device__ Sums<Real> add_neighbours(const Job<Real>& job, int tile_begin, int tile_end, int index,
                                     Passed* list) {
  const Vector<int>& cells = job.grid.cells;
  const int cell = job.tiles.cell[index];
  const Vector<int> place = job.grid.place(cell);
  const int run = index - ((index - tile_begin) & (agreeing_run - 1));
  const int before = cell - job.tiles.cell[run];
  const int after = job.tiles.cell[min(run + agreeing_run, tile_end) - 1] - cell;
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
        const int begin = job.buffers.start[row + max(x - 1, 0)];
        const int end = job.buffers.start[row + min(x + 2, cells.x)];
        const std::uint32_t probe = job.sieve.probe(own, {image, y.image, z.image});
        PARITY_NO_UNROLL
        for (int from = begin & -Tags::size; from < end; from += mask_bits) {
          const std::uint32_t mask =
              sift(job, probe, from, end - from) & wanted_bits(from, begin, end, index);
          if (mask == 0) continue;
          if (listed == list + (list_size - 1) * tuned_tile_size) {
            add_listed<1, true>(job, particle, list, listed);
            listed = list;
          }
          *listed = Passed::from(from, mask);
          listed += tuned_tile_size;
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

template <class Real>
__global__ void __launch_bounds__(tuned_tile_size, resident_lists)
    particles_tuned_neighbours(Job<Real> job) {
  // A thread's entries lie a block's width apart.
  __shared__ Passed lists[list_size * tuned_tile_size];
  const int thread = threadIdx.x;
  const int begin = job.tiles.bounds[2 * std::int64_t{blockIdx.x}];
  const int end = job.tiles.bounds[2 * std::int64_t{blockIdx.x} + 1];
  const int index = begin + thread;

  // Store the results in input order. Each thread has its own list, so none waits for another.
  if (index < end) job.buffers.store(index, add_neighbours(job, begin, end, index, &lists[thread]));
}

template <class Real>
Launch prepare(Workspace& workspace, int blocks) {
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const auto count = static_cast<int>(workspace.shape("origin")[0]);
  const int places = count + sift_batch;
  const Job<Real> job{CudaBuffers<Real>(workspace),
                      CudaTiles(workspace),
                      workspace.temporary<std::uint32_t>("tags", places),
                      workspace.temporary<Planar<Real>>("planar", places),
                      workspace.temporary<Real>("height", places),
                      count,
                      grid,
                      Sieve(grid)};
  const int tag_blocks = divide_up(places, tag_block_size);

  return [=, stream = workspace.stream()] {
    if (blocks == 0) return;
    particles_tags<<<tag_blocks, tag_block_size, 0, stream>>>(job);
    check_launch("particles_tags");
    particles_tuned_neighbours<<<blocks, tuned_tile_size, 0, stream>>>(job);
    check_launch("particles_tuned_neighbours");
  };
}

}  // namespace parity::particles::cuda_neighbours
