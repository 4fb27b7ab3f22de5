// Each stage has its kernels in a header of its own.
#include "kokkos/fcm/tuned_cluster.hpp"
#include "kokkos/fcm/tuned_lanes.hpp"
#include "kokkos/fcm/tuned_membership.hpp"
#include "kokkos/fcm/tuned_quads.hpp"

namespace parity::fcm {

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    if (sums_by_lanes(workspace)) return kokkos::prepare_lanes(workspace, space);
    return with_precision(workspace, [&](auto real) {
      using Real = decltype(real);
      if (!is_clustering(workspace.parameters())) {
        return kokkos::prepare_membership<Real>(workspace, space);
      }
      return source_for<Real>(workspace.problem()) == Source::quads
                 ? kokkos::prepare_quads<Real>(workspace, space)
                 : kokkos::prepare_cluster<Real>(workspace, space);
    });
  });
}

}  // namespace parity::fcm
