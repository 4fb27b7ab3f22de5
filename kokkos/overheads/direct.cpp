// One Kokkos call at a time, around a kernel that does next to nothing.
#include "kokkos/support.hpp"
#include "scenarios/overheads/contract.hpp"

namespace parity::overheads {
namespace {

template <class Space>
using Values = BufferView<std::uint32_t*, Space>;

template <class Space>
struct OverheadsRange {
  Values<Space> y;
  std::uint32_t base;

  KOKKOS_FUNCTION void operator()(int i) const { y(i) = base + i; }
};

template <class Space>
struct OverheadsTeam {
  Values<Space> y;
  int n;
  std::uint32_t base;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const int first = team.league_rank() * tile;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile), [&](int slot) {
      if (first + slot < n) y(first + slot) = base + first + slot;
    });
  }
};

template <class Space>
struct OverheadsScratch {
  using Staged = ScratchView<std::uint32_t[tile], Space>;

  Values<Space> y;
  int n;
  std::uint32_t base;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Staged staged(team.team_scratch(0));
    const int first = team.league_rank() * tile;

    // Swap the tile's values end for end.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile),
                         [&](int slot) { staged(slot) = base + first + slot; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile), [&](int slot) {
      if (first + slot < n) y(first + slot) = staged(tile - 1 - slot);
    });
  }
};

template <class Space>
struct OverheadsLargeFunctor {
  Values<Space> y;
  LargeArgument table;

  KOKKOS_FUNCTION void operator()(int i) const { y(i) = table.entry[i % table_size] + i; }
};

struct OverheadsReduction {
  std::uint32_t base;

  KOKKOS_FUNCTION void operator()(int i, Sum& sum) const { sum += Sum{base} + i; }
};

template <class Space>
struct OverheadsView {
  Values<Space> y;
  std::uint32_t base;
  Kokkos::View<std::uint32_t*, typename Space::memory_space> zeros;

  KOKKOS_FUNCTION void operator()(int i) const { y(i) = zeros(i) + base + i; }
};

/// Allocates, zeroes, uses and frees a View.
template <class Space>
void use_new_array(const Values<Space>& y, int n, std::uint32_t base, const Space& space) {
  using Zeros = decltype(OverheadsView<Space>::zeros);
  const OverheadsView<Space> kernel{y, base, Zeros(Kokkos::view_alloc(space, "zeros"), n)};
  Kokkos::parallel_for("overheads_view", Kokkos::RangePolicy<Space>(space, 0, n), kernel);
}

template <class Policy, class Kernel>
Launch launching(const std::string& label, const Policy& policy, const Kernel& kernel) {
  return [=] { Kokkos::parallel_for(label, policy, kernel); };
}

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const std::string& operation = workspace.parameters().text("operation");
  const auto n = static_cast<int>(workspace.parameters().integer("n"));
  const LargeArgument table = table_of(workspace);
  const std::uint32_t base = table.entry[0];
  const Kokkos::RangePolicy<Space> range(space, 0, n);
  if (operation == "reduction") {
    return [=, sum = workspace.host_output<Sum>("sum").data] {
      Kokkos::parallel_reduce("overheads_reduction", range, OverheadsReduction{base}, *sum);
    };
  }

  const auto y = output_view<Values<Space>>(workspace, "y");
  Kokkos::TeamPolicy<Space> teams(space, divide_up(n, tile), team_size_for<Space>(workspace, tile));
  if (operation == "view") return [=] { use_new_array(y, n, base, space); };
  if (operation == "large-functor") {
    return launching("overheads_large_functor", range, OverheadsLargeFunctor<Space>{y, table});
  }
  if (operation == "team-scratch") {
    teams.set_scratch_size(0, Kokkos::PerTeam(OverheadsScratch<Space>::Staged::shmem_size()));
    return launching("overheads_scratch", teams, OverheadsScratch<Space>{y, n, base});
  }
  if (operation == "team")
    return launching("overheads_team", teams, OverheadsTeam<Space>{y, n, base});
  return launching("overheads_range", range, OverheadsRange<Space>{y, base});
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::overheads
