// One team per tile of sorted particles, one thread per particle.
#include "kokkos/particles/tuned_cell.hpp"
#include "kokkos/particles/tuned_neighbours.hpp"

namespace parity::particles {

Launch kokkos_tuned(Workspace& workspace) {
  const auto league = static_cast<int>(workspace.problem().array("tile").extent(0));
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace, [&](auto real) {
      using Real = decltype(real);
      return within_cell(workspace.parameters())
                 ? kokkos_cell::prepare<Real>(workspace, space, league)
                 : kokkos_neighbours::prepare<Real>(workspace, space, league);
    });
  });
}

}  // namespace parity::particles
