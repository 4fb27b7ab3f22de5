// Each stage has its kernels in a header of its own.
#include "native_cuda/fcm/tuned_cluster.cuh"
#include "native_cuda/fcm/tuned_lanes.cuh"
#include "native_cuda/fcm/tuned_membership.cuh"
#include "native_cuda/fcm/tuned_quads.cuh"

namespace parity::fcm {

Launch cuda_tuned(Workspace& workspace) {
  if (sums_by_lanes(workspace)) return cuda::prepare_lanes(workspace);
  return with_precision(workspace, [&](auto real) {
    using Real = decltype(real);
    if (!is_clustering(workspace.parameters())) return cuda::prepare_membership<Real>(workspace);
    return source_for<Real>(workspace.problem()) == Source::quads
               ? cuda::prepare_quads<Real>(workspace)
               : cuda::prepare_cluster<Real>(workspace);
  });
}

}  // namespace parity::fcm
