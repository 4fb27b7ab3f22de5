// One block per cell, one thread per particle.
#include "native_cuda/particles/buffers.cuh"

namespace parity::particles {
namespace {

template <class Real, bool neighbours>
__global__ void particles_direct(CudaBuffers<Real> buffers, Grid<Real> grid) {
  extern __shared__ __align__(8) unsigned char shared[];
  auto* staged = reinterpret_cast<Vector<Real>*>(shared);
  __shared__ int bounds[2];
  const int threads = blockDim.x;
  const int thread = threadIdx.x;
  const int cell = blockIdx.x;
  const Vector<int> place = grid.place(cell);
  const Vector<int> reach{adjacent_count(grid.cells.x), adjacent_count(grid.cells.y),
                          adjacent_count(grid.cells.z)};

  // Read the cell's bounds once for the whole block.
  if (thread == 0) {
    bounds[0] = buffers.start[cell];
    bounds[1] = buffers.start[cell + 1];
  }
  __syncthreads();
  const int begin = bounds[0];
  const int end = bounds[1];

  // A cell with more particles than threads takes several rounds.
  for (int first = begin; first < end; first += threads) {
    const int particle = first + thread;
    const Vector<Real> own = particle < end ? buffers.position(particle) : Vector<Real>{};
    Sums<Real> sums{};

    const auto visit = [&](int other_begin, int other_end) {
      for (int chunk = other_begin; chunk < other_end; chunk += threads) {
        const int count = min(threads, other_end - chunk);

        // Stage a chunk of the cell. Every thread reaches the barrier, with a particle or without.
        if (thread < count) staged[thread] = buffers.position(chunk + thread);
        __syncthreads();

        // Add the staged particles, then wait until everyone has read them.
        if (particle < end) {
          for (int other = 0; other < count; ++other) {
            if (chunk + other == particle) continue;
            if (neighbours) {
              add_if_near(sums, nearest_image(own, staged[other], grid.box), grid.cutoff_squared);
            } else {
              add_pair(sums, own - staged[other]);
            }
          }
        }
        __syncthreads();
      }
    };

    // Visit each distinct adjacent cell, or the cell alone.
    if (neighbours) {
      for (int kz = 0; kz < reach.z; ++kz) {
        for (int ky = 0; ky < reach.y; ++ky) {
          for (int kx = 0; kx < reach.x; ++kx) {
            const int other = grid.index(adjacent(place.x, kx, grid.cells.x).cell,
                                         adjacent(place.y, ky, grid.cells.y).cell,
                                         adjacent(place.z, kz, grid.cells.z).cell);
            visit(buffers.start[other], buffers.start[other + 1]);
          }
        }
      }
    } else {
      visit(begin, end);
    }

    // Store the results in input order.
    if (!neighbours) sums.partners = end - begin - 1;
    if (particle < end) buffers.store(particle, sums);
  }
}

template <class Real, bool neighbours>
Launch prepare(Workspace& workspace) {
  const CudaBuffers<Real> buffers(workspace);
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const int cells = grid.cells.x * grid.cells.y * grid.cells.z;
  const int threads = direct_threads(workspace.problem());
  const std::size_t shared_bytes = threads * sizeof(Vector<Real>);

  return [=, stream = workspace.stream()] {
    particles_direct<Real, neighbours><<<cells, threads, shared_bytes, stream>>>(buffers, grid);
    check_launch("particles_direct");
  };
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  return with_precision(workspace, [&](auto real) {
    return within_cell(workspace.parameters()) ? prepare<decltype(real), false>(workspace)
                                               : prepare<decltype(real), true>(workspace);
  });
}

}  // namespace parity::particles
