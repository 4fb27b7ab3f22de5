// For a scenario whose launches are put together away from its workspace.
#pragma once

#include "kokkos/support.hpp"

namespace parity {

/// An execution space, and the size of its teams if it is a host.
template <class Space>
struct Queue {
  Space space;
  int host_team_size;

  template <class... Traits>
  Kokkos::TeamPolicy<Space, Traits...> policy(int teams, int gpu_team_size) const {
    return {space, league_of(teams), is_gpu<Space> ? gpu_team_size : host_team_size};
  }

  /// For a kernel that takes its team's size from `Threads`.
  template <int gpu_team_size, int resident = 0, class Kernel>
  void launch(const char* label, int teams, std::size_t scratch_bytes, const Kernel& kernel) const {
    auto bounded = policy<Kokkos::LaunchBounds<gpu_team_size, resident>>(teams, gpu_team_size);
    bounded.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
    Kokkos::parallel_for(label, bounded, kernel);
  }
};

template <class Space>
Queue<Space> queue_of(const Workspace& workspace, const Space& space) {
  return {space, team_size_for<Space>(workspace, 0)};
}

}  // namespace parity
