// Each stage has its kernels in a header of its own.
#include "kokkos/fcm/tuned_cluster.hpp"
#include "kokkos/fcm/tuned_membership.hpp"

namespace parity::fcm {

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace, [&](auto real) {
      using Real = decltype(real);
      return is_clustering(workspace.parameters())
                 ? kokkos::prepare_cluster<Real>(workspace, space)
                 : kokkos::prepare_membership<Real>(workspace, space);
    });
  });
}

}  // namespace parity::fcm
