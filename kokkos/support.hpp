// Teams and scratch, as every Kokkos kernel here uses them. What differs between Kokkos versions
// or between a GPU and a host belongs in this header.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <type_traits>

#include "parity/kokkos.hpp"
#include "support/portable.hpp"

namespace parity {

template <class Space>
using Team = typename Kokkos::TeamPolicy<Space>::member_type;

/// The layout is named because its default differs between a GPU and a host.
template <class Data, class Space>
using ScratchView = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::scratch_memory_space,
                                 Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// The bytes to ask for, so that `aligned_scratch` can place `count` elements.
template <class T>
constexpr std::size_t aligned_scratch_bytes(std::size_t count) {
  return divide_up<std::size_t>(count * sizeof(T), 8) * 8 + alignof(T);
}

/// Level-0 scratch for wide accesses. A scratch View alone is aligned to 8 bytes at most.
template <class T, class Member>
KOKKOS_INLINE_FUNCTION T* aligned_scratch(const Member& team, int count) {
  const int bytes = divide_up(count * static_cast<int>(sizeof(T)), 8) * 8;
  return static_cast<T*>(team.team_scratch(0).get_shmem_aligned(bytes, alignof(T), 0));
}

/// `gpu_team_size` on a GPU, and the parameter `team_size` on a host.
template <class Space>
int team_size_for(const Workspace& workspace, int gpu_team_size) {
  if (is_gpu<Space>) return gpu_team_size;
  return static_cast<int>(workspace.parameters().integer("team_size"));
}

/// Calls `prepare(std::integral_constant<int, N>{})` with the team size, for kernels whose loops
/// must have a length that the compiler knows.
template <class Space, int gpu_team_size, class Function>
Launch with_team_size(const Workspace& workspace, const Function& prepare) {
  if constexpr (is_gpu<Space>) {
    return prepare(std::integral_constant<int, gpu_team_size>{});
  } else {
    switch (team_size_for<Space>(workspace, gpu_team_size)) {
      case 1: return prepare(std::integral_constant<int, 1>{});
      case 2: return prepare(std::integral_constant<int, 2>{});
      default: return prepare(std::integral_constant<int, 3>{});
    }
  }
}

}  // namespace parity
