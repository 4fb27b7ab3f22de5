// One block per tile of sorted particles, one thread per particle.
#include "native_cuda/particles/tuned_cell.cuh"
#include "native_cuda/particles/tuned_neighbours.cuh"

namespace parity::particles {

Launch cuda_tuned(Workspace& workspace) {
  const auto blocks = static_cast<int>(workspace.problem().array("tile").extent(0));
  return with_precision(workspace, [&](auto real) {
    using Real = decltype(real);
    return within_cell(workspace.parameters()) ? cuda_cell::prepare<Real>(workspace, blocks)
                                               : cuda_neighbours::prepare<Real>(workspace, blocks);
  });
}

}  // namespace parity::particles
