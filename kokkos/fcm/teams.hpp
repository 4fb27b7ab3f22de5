// A CUDA block of a fixed size, as a team of any size.
#pragma once

#include "kokkos/support.hpp"

namespace parity::fcm::kokkos {

/// `count` logical threads. A GPU's team has that many, so `each` is no loop there, and an array
/// of `most_owned` is a register. A host's smaller team shares them out.
template <class Space, int count>
struct Threads {
  static_assert((count & (count - 1)) == 0, "count is a power of two");
  static constexpr int most_owned = is_gpu<Space> ? 1 : count;

  KOKKOS_INLINE_FUNCTION static int team_size(const Team<Space>& team) {
    return most_owned == 1 ? count : team.team_size();
  }

  /// Calls `body(thread, own)`, where `own` indexes the state that a thread keeps across barriers.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Team<Space>& team, const Body& body) {
    for (int own = 0; own < most_owned; ++own) {
      const int thread = own * team_size(team) + team.team_rank();
      if (own > 0 && thread >= count) break;
      body(thread & (count - 1), own);  // the mask tells the compiler the range
    }
  }
};

/// `league` teams, of `gpu_team_size` on a GPU, each with `scratch_bytes` of level-0 scratch.
/// `resident` teams on a multiprocessor set the compiler's budget of registers.
template <int gpu_team_size, int resident = 0, class Space>
auto teams(const Workspace& workspace, const Space& space, std::int64_t league,
           std::size_t scratch_bytes) {
  Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<gpu_team_size, resident>> policy(
      space, static_cast<int>(league), team_size_for<Space>(workspace, gpu_team_size));
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  return policy;
}

}  // namespace parity::fcm::kokkos
