// One team per tile of sorted particles, one thread per particle.
#include "kokkos/particles/tuned_cell.hpp"
#include "kokkos/particles/tuned_neighbours.hpp"

namespace parity::particles {
namespace {

template <class Space, class Kernel>
Launch launch_of(const Workspace& workspace, const Space& space, const Kernel& kernel) {
  const auto policy = teams<tuned_tile_size>(
      workspace, space, kernel.tiles.bounds.extent_int(0) / 2, Kernel::scratch_bytes);
  return [=] { Kokkos::parallel_for("particles_tuned", policy, kernel); };
}

template <class Real, class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const KokkosBuffers<Real, Space> buffers(workspace);
  const KokkosTiles<Space> tiles(workspace);
  const Grid<Real> grid = grid_of<Real>(workspace.problem());

  if (within_cell(workspace.parameters())) {
    return launch_of(workspace, space,
                     kokkos_cell::ParticlesTunedCell<Real, Space>{buffers, tiles});
  }
  return launch_of(workspace, space,
                   kokkos_neighbours::ParticlesTunedNeighbours<Real, Space>{buffers, tiles, grid});
}

}  // namespace

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace,
                          [&](auto real) { return prepare<decltype(real)>(workspace, space); });
  });
}

}  // namespace parity::particles
