// range=neighbours. Tuned's sieve and lists, but a warp copies the tags of its nine rows of cells
// at once, asynchronously, and so waits for memory once and not for each row. It votes on whether
// any of its particles needs periodic images.
#pragma once

#include <cuda_pipeline.h>

#include "native_cuda/particles/expert_list.cuh"

namespace parity::particles::expert {

constexpr int prepare_block_size = 256;
constexpr int rows = 9;
/// A row's tags are staged where its two entries will go.
constexpr int window = 2 * lanes * sizeof(Entry) / sizeof(std::uint32_t);
/// Positions in flight while as many others are added.
constexpr int gather_batch = 2;
template <class Real>
constexpr int resident_blocks = sizeof(Real) == 4 ? 8 : 6;

static_assert(list_size == 2 * rows);

template <class Real>
struct Job {
  CudaBuffers<Real> buffers;
  CudaTiles tiles;
  Positions<Real> positions;
  std::uint32_t* tags;
  int count;
  Grid<Real> grid;
  Sieve sieve;
};

/// The tags go on for a mask past the last particle, so that every load is whole.
template <class Real>
__global__ void particles_expert_prepare(Job<Real> job) {
  static_assert(blank_places == mask_bits);
  const int index = blockIdx.x * prepare_block_size + threadIdx.x;
  if (index >= job.count + mask_bits) return;
  const Vector<Real> position = job.buffers.position(min(index, job.count - 1));
  job.tags[index] = Sieve::tag(job.sieve.fixed(position));
  if (index < job.count) {
    job.positions.set(blank_places + index, position);
  } else {
    job.positions.set(index - job.count, {NAN, NAN, NAN});
  }
}

/// Which of the first `count` tags pass, or of 32 if there are more. The first has the highest bit.
__device__ inline std::uint32_t sift(const Sieve& sieve, const Tags* tags, int count,
                                     std::uint32_t probe) {
  std::uint32_t mask = 0;
  int unused = mask_bits;
  PARITY_UNROLL
  for (int done = 0; done < mask_bits; done += sift_batch) {
    if (done > 0 && done >= count) break;
    PARITY_UNROLL
    for (int k = done; k < done + sift_batch; k += Tags::size) {
      const Tags four = tags[k / Tags::size];
      mask = sieve.sift(
          mask, {{four.element[3], four.element[2], four.element[1], four.element[0]}}, probe);
    }
    unused -= sift_batch;
  }
  return mask << unused;
}

/// A mask's bits from that place on, and the bit at that place. Both are 0 for a place outside it.
__device__ inline std::uint32_t bits_from(int place) { return __funnelshift_rc(~0U, 0, place); }
__device__ inline std::uint32_t bit_at(int place) { return __funnelshift_rc(1U << 31, 0, place); }

template <class Real>
struct Search {
  const Job<Real>& job;
  int index;
  Vector<int> place;
  Vector<Real> own;
  Sieve::Fixed fixed;
  List list;
  Sums<Real> sums;

  template <int batch, bool sees_images>
  __device__ void add_listed() {
    const Vector<Real>& box = job.grid.box;
    list.take_all<batch>(job.positions, [&](const Vector<Real>& other) {
      const Vector<Real> d = sees_images ? Vector<Real>{selected_image(own.x, other.x, box.x),
                                                        selected_image(own.y, other.y, box.y),
                                                        selected_image(own.z, other.z, box.z)}
                                         : own - other;
      add_candidate(sums, d, job.grid.cutoff_squared);
    });
  }

  /// For a whole warp. Does nothing, and returns false, if a particle is at an end of its row or
  /// has over two masks of candidates in one.
  __device__ bool list_from_staged_tags(Lists& lists, int lane) {
    const Vector<int>& cells = job.grid.cells;
    if (__any_sync(~0U, place.x == 0 || place.x == cells.x - 1)) return false;
    const auto along = [](int cell, int k, int count) {
      __builtin_assume(count >= 3 && cell >= 0 && cell < count);
      return adjacent(cell, k, count);
    };

    // Find each row's candidates within the warp's window.
    int firsts[rows];
    std::uint32_t spans[rows];
    bool fits = true;
    auto* staged = reinterpret_cast<Tags*>(&lists);
    PARITY_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int* start = &job.buffers.start[job.grid.index(
          place.x, along(place.y, row % 3, cells.y).cell, along(place.z, row / 3, cells.z).cell)];
      firsts[row] = start[-1];
      spans[row] = start[2];
    }
    PARITY_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int begin = firsts[row];
      const int end = spans[row];
      const int first = __shfl_sync(~0U, begin, 0) & -Tags::size;
      fits = fits && begin >= first && end - first <= window &&
             end - (begin & -Tags::size) <= 2 * mask_bits;
      firsts[row] = first;
      spans[row] = (end - first) << 8 | (begin - first);
    }
    if (!__all_sync(~0U, fits)) return false;

    // Stage the windows.
    PARITY_UNROLL
    for (int row = 0; row < rows; ++row) {
      const int from = min(firsts[row] + lane * Tags::size, job.count & -Tags::size);
      __pipeline_memcpy_async(&staged[row * lanes + lane], &job.tags[from], sizeof(Tags));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();

    // Sift each row. Unrolled, all nine would crowd the instruction cache.
    PARITY_NO_UNROLL
    for (int kz = 0; kz < 3; ++kz, staged += 3 * lanes) {
      PARITY_UNROLL
      for (int ky = 0; ky < 3; ++ky) {
        const Vector<int> image{0, along(place.y, ky, cells.y).image,
                                along(place.z, kz, cells.z).image};
        list_window(&staged[ky * lanes], firsts[ky], spans[ky], job.sieve.probe(fixed, image),
                    ky == 1);
      }
      PARITY_UNROLL
      for (int row = 3; row < rows; ++row) {
        firsts[row - 3] = firsts[row];
        spans[row - 3] = spans[row];
      }
    }
    return true;
  }

  __device__ void list_window(const Tags* staged, int first, std::uint32_t span,
                              std::uint32_t probe, bool may_hold_own) {
    const int skipped = span & 0xfc;
    const int count = (span >> 8) - skipped;
    const int from = first + skipped;
    const Tags* tags = &staged[skipped / Tags::size];
    std::uint32_t front =
        sift(job.sieve, tags, mask_bits, probe) & bits_from(span & 3) & ~bits_from(count);
    std::uint32_t back = 0;
    if (count > mask_bits) {
      back = sift(job.sieve, tags + mask_bits / Tags::size, count - mask_bits, probe) &
             ~bits_from(count - mask_bits);
    }
    if (may_hold_own) {
      front &= ~bit_at(index - from);
      back &= ~bit_at(index - from - mask_bits);
    }
    // The entries overwrite tags, which all must have read.
    __syncwarp();
    list.add(from, front);
    list.add(from + mask_bits, back);
  }

  /// As tuned does it.
  __device__ void list_from_any_cells() {
    const Vector<int>& cells = job.grid.cells;
    __builtin_assume(cells.y >= 3 && cells.z >= 3);
    const int first_image = place.x == 0 ? -1 : 0;
    const int last_image = place.x == cells.x - 1 ? 1 : 0;
    PARITY_NO_UNROLL
    for (int kz = 0; kz < 3; ++kz) {
      const Adjacent z = adjacent(place.z, kz, cells.z);
      PARITY_NO_UNROLL
      for (int ky = 0; ky < 3; ++ky) {
        const Adjacent y = adjacent(place.y, ky, cells.y);
        const int* start = &job.buffers.start[job.grid.index(0, y.cell, z.cell)];
        PARITY_NO_UNROLL
        for (int image = first_image; image <= last_image; ++image) {
          const int x = place.x - image * cells.x;
          list_run(start[max(x - 1, 0)], start[min(x + 2, cells.x)],
                   job.sieve.probe(fixed, {image, y.image, z.image}));
        }
      }
    }
  }

  __device__ void list_run(int begin, int end, std::uint32_t probe) {
    std::uint32_t wanted = bits_from(begin & 3);
    PARITY_NO_UNROLL
    for (int from = begin & -Tags::size; from < end; from += mask_bits, wanted = ~0U) {
      const auto* tags = reinterpret_cast<const Tags*>(&job.tags[from]);
      const std::uint32_t mask = sift(job.sieve, tags, end - from, probe) & wanted &
                                 ~bits_from(end - from) & ~bit_at(index - from);
      if (mask != 0 && list.is_full()) add_listed<1, true>();
      list.add(from, mask);
    }
  }
};

template <class Real>
__global__ void __launch_bounds__(tuned_tile_size, resident_blocks<Real>)
    particles_expert_neighbours(const __grid_constant__ Job<Real> job) {
  __shared__ Lists all_lists[tuned_tile_size / lanes];
  const int thread = threadIdx.x % tuned_tile_size;  // tells the compiler its range
  const int lane = thread % lanes;
  const int2 tile = reinterpret_cast<const int2*>(job.tiles.bounds)[blockIdx.x];
  if (tile.x + thread - lane >= tile.y) return;
  // A warp stays whole, for its votes. Threads past the tile repeat its last particle.
  const int index = min(tile.x + thread, tile.y - 1);
  const Vector<int> place = job.grid.place(job.tiles.cell[index]);
  const Vector<Real> own = job.buffers.position(index);
  Lists& lists = all_lists[thread / lanes];
  Search<Real> search{job, index, place, own, job.sieve.fixed(own), List(lists, lane), {}};
  const bool sees_images = __any_sync(~0U, on_surface(job.grid, place));

  // List the candidates that pass the sieve.
  if (!search.list_from_staged_tags(lists, lane)) search.list_from_any_cells();
  __syncwarp();

  // Add the partners among them.
  if (sees_images) {
    search.template add_listed<gather_batch, true>();
  } else {
    search.template add_listed<gather_batch, false>();
  }
  if (tile.x + thread < tile.y) job.buffers.store(index, search.sums);
}

template <class Real>
bool takes(const Problem& problem) {
  return !grid_of<Real>(problem).narrow() &&
         problem.array("origin").size() <= Texture::most_texels - blank_places;
}

template <class Real>
Launch prepare(Workspace& workspace, int blocks) {
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const auto count = static_cast<int>(workspace.shape("origin")[0]);
  const Job<Real> job{CudaBuffers<Real>(workspace),
                      CudaTiles(workspace),
                      Positions<Real>(workspace, count),
                      workspace.temporary<std::uint32_t>("tags", count + mask_bits),
                      count,
                      grid,
                      Sieve(grid)};
  const int prepare_blocks = divide_up(count + mask_bits, prepare_block_size);

  return [=, stream = workspace.stream()] {
    particles_expert_prepare<<<prepare_blocks, prepare_block_size, 0, stream>>>(job);
    check_launch("particles_expert_prepare");
    particles_expert_neighbours<<<blocks, tuned_tile_size, 0, stream>>>(job);
    check_launch("particles_expert_neighbours");
  };
}

}  // namespace parity::particles::expert
