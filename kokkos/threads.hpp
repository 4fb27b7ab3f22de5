// What a kernel needs when its threads keep values in registers across barriers.
#pragma once

#include "kokkos/support.hpp"

namespace parity {

/// A value for each index of a nested range of `count`, which outlives the range. A GPU's team has
/// a thread for each index, so there it is a register. A host's thread takes the same indices in
/// every range of that length.
template <class T, class Space, int count>
struct Kept {
  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int thread) {
    return values[is_gpu<Space> ? 0 : thread];
  }

  T values[is_gpu<Space> ? 1 : count];
};

/// Stands in for `TeamThreadRange(team, count)` where that costs 2% or more; docs/migration.md has
/// the prices. A GPU's team has `count` threads, so `each` is no loop there.
/// `masked` tells the compiler the range of a thread's number. That saves signed divisions, and
/// only costs a register in a kernel that makes none.
template <class Space, int count, bool masked = true>
struct Threads {
  static_assert((count & (count - 1)) == 0, "count is a power of two");

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Team<Space>& team, const Body& body) {
    if constexpr (is_gpu<Space>) {
      body(masked ? team.team_rank() & (count - 1) : team.team_rank());
    } else {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), body);
    }
  }
};

}  // namespace parity
