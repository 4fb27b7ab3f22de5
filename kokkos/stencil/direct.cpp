// One team per tile, one thread per number.
#include "kokkos/support.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {
namespace {

template <class Real, class Space>
void stencil_direct(Kokkos::TeamPolicy<Space> teams, const BufferView<const Real*, Space>& x,
                    const BufferView<Real*, Space>& y, int tile, Weights<Real> weights) {
  using Staged = ScratchView<Real*, Space>;
  const auto n = static_cast<std::int64_t>(x.size());
  const auto kernel = KOKKOS_LAMBDA(const Team<Space>& team) {
    const Staged staged(team.team_scratch(0), tile + 2 * halo);
    const std::int64_t first = std::int64_t{team.league_rank()} * tile;

    // Load the tile and its halo. Neighbouring threads read neighbouring numbers.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile + 2 * halo), [&](int slot) {
      const std::int64_t source = first + slot - halo;
      staged(slot) = source >= 0 && source < n ? x(source) : Real{0};
    });
    team.team_barrier();

    // Compute each number from the five staged around it.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile), [&](int slot) {
      if (first + slot < n) y(first + slot) = weighted_sum(weights, &staged(slot));
    });
  };
  teams.set_scratch_size(0, Kokkos::PerTeam(Staged::shmem_size(tile + 2 * halo)));
  Kokkos::parallel_for("stencil_direct", teams, kernel);
}

template <class Real, class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const auto x = input_view<BufferView<const Real*, Space>>(workspace, "x");
  const auto y = output_view<BufferView<Real*, Space>>(workspace, "y");
  const auto weights = weights_of<Real>(workspace.parameters());
  const int tile = tile_of(workspace.parameters(), direct_default_tile);
  const int tiles = league_of(divide_up<std::int64_t>(x.size(), tile));
  const Kokkos::TeamPolicy<Space> teams(space, tiles, team_size_for<Space>(workspace, tile));

  return [=] { stencil_direct<Real, Space>(teams, x, y, tile, weights); };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace,
                          [&](auto real) { return prepare<decltype(real)>(workspace, space); });
  });
}

}  // namespace parity::stencil
