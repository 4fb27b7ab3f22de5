// The tuned kernels, but for the problems that these take.
#include "native_cuda/particles/expert.hpp"
#include "native_cuda/particles/expert_cell.cuh"
#include "native_cuda/particles/expert_neighbours.cuh"

namespace parity::particles {

Launch cuda_expert(Workspace& workspace) {
  const Problem& problem = workspace.problem();
  const auto blocks = static_cast<int>(problem.array("tile").extent(0));
  if (blocks == 0) return cuda_tuned(workspace);
  if (within_cell(problem.parameters)) {
    return expert_cell::takes(problem) ? expert_cell::prepare(workspace, blocks)
                                       : cuda_tuned(workspace);
  }
  return with_precision(workspace, [&](auto real) {
    using Real = decltype(real);
    return expert::takes<Real>(problem) ? expert::prepare<Real>(workspace, blocks)
                                        : cuda_tuned(workspace);
  });
}

}  // namespace parity::particles
