// Each stage has its kernels in a header of its own.
#include "native_cuda/fcm/tuned_cluster.cuh"
#include "native_cuda/fcm/tuned_membership.cuh"

namespace parity::fcm {

Launch cuda_tuned(Workspace& workspace) {
  return with_precision(workspace, [&](auto real) {
    using Real = decltype(real);
    return is_clustering(workspace.parameters()) ? cuda::prepare_cluster<Real>(workspace)
                                                 : cuda::prepare_membership<Real>(workspace);
  });
}

}  // namespace parity::fcm
