// Teams and scratch, as every Kokkos kernel here uses them. What differs between Kokkos versions
// or between a GPU and a host belongs in this header.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

#include "kokkos/league.hpp"
#include "parity/kokkos.hpp"
#include "scenarios/portable.hpp"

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

/// The level for more than 32 KiB of scratch, which Kokkos 5 refuses at a host's level 0. A host's
/// two levels are the same kind of memory.
template <class Space>
inline constexpr int large_scratch_level = is_gpu<Space> ? 0 : 1;

/// A View of large structs in scratch. One that is made from `team_scratch` itself is aligned to
/// the size of its element, and so needs room for one more.
template <class T, int level = 0, class Member>
KOKKOS_INLINE_FUNCTION ScratchView<T*, typename Member::execution_space> aligned_scratch(
    const Member& team, int count) {
  const int bytes = divide_up(count * static_cast<int>(sizeof(T)), 8) * 8;
  void* const memory = team.team_scratch(level).get_shmem_aligned(bytes, alignof(T), level);
  return ScratchView<T*, typename Member::execution_space>(static_cast<T*>(memory), count);
}

/// Kokkos 3 asks for the most shared memory for every team kernel, which leaves the least L1 cache.
template <class Space>
inline constexpr bool teams_lose_cache = KOKKOS_VERSION < 40000 && is_gpu<Space>;

/// `gpu_team_size` on a GPU, and the parameter `team_size` on a host.
template <class Space>
int team_size_for(const Workspace& workspace, int gpu_team_size) {
  if (is_gpu<Space>) return gpu_team_size;
  return static_cast<int>(workspace.parameters().integer("team_size"));
}

/// On a multiprocessor of the card that Kokkos was built for. Launch bounds may not ask for more.
#if defined(KOKKOS_ARCH_AMPERE80) || defined(KOKKOS_ARCH_HOPPER90)
inline constexpr int most_resident_threads = 2048;
#else
inline constexpr int most_resident_threads = 1024;
#endif

/// `league` teams, of `gpu_team_size` on a GPU, each with `scratch_bytes` of level-0 scratch.
/// `resident` teams of `most_threads` on a multiprocessor set the compiler's budget of registers.
template <int most_threads, int resident = 0, class... Traits, class Space>
auto teams(const Workspace& workspace, const Space& space, std::int64_t league,
           std::size_t scratch_bytes, int gpu_team_size = most_threads) {
  Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<most_threads, resident>, Traits...> policy(
      space, league_of(league), team_size_for<Space>(workspace, gpu_team_size));
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  return policy;
}

}  // namespace parity
