// One block per tile of sorted particles, one thread per particle.
#include "native_cuda/particles/tuned_cell.cuh"
#include "native_cuda/particles/tuned_neighbours.cuh"

namespace parity::particles {
namespace {

template <class Real>
Launch prepare(Workspace& workspace) {
  const CudaBuffers<Real> buffers(workspace);
  const CudaTiles tiles(workspace);
  const Grid<Real> grid = grid_of<Real>(workspace.problem());
  const auto blocks = static_cast<unsigned>(workspace.problem().array("tile").extent(0));
  const bool own_cell = within_cell(workspace.parameters());

  return [=, stream = workspace.stream()] {
    if (blocks == 0) return;
    if (own_cell) {
      cuda_cell::particles_tuned_cell<<<blocks, tuned_tile_size, 0, stream>>>(buffers, tiles);
    } else {
      cuda_neighbours::particles_tuned_neighbours<<<blocks, tuned_tile_size, 0, stream>>>(
          buffers, tiles, grid);
    }
    check_launch("particles_tuned");
  };
}

}  // namespace

Launch cuda_tuned(Workspace& workspace) {
  return with_precision(workspace, [&](auto real) { return prepare<decltype(real)>(workspace); });
}

}  // namespace parity::particles
