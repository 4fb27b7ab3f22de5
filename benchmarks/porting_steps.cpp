// The stencil's port, one step at a time, each against the CUDA kernel that it ports.
//   porting_steps compare steps/f32 --backend cuda --backend kokkos
#include "app/catalogue.hpp"
#include "kokkos/support.hpp"
#include "parity/command_line.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
constexpr int team_size = 256;

/// `direct`, with the thread's rank and a tile known at compile time in place of nested ranges.
struct NumbersByRank {
  static constexpr int tile = team_size;
  static constexpr std::size_t scratch_bytes = aligned_scratch_bytes<float>(tile + 2 * halo);

  const float* x;
  float* y;
  std::int64_t n;
  Weights<float> weights;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const auto staged = aligned_scratch<float>(team, tile + 2 * halo);
    const std::int64_t first = std::int64_t{team.league_rank()} * tile;
    const int thread = team.team_rank();
    for (int slot = thread; slot < tile + 2 * halo; slot += team_size) {
      const std::int64_t source = first + slot - halo;
      staged(slot) = source >= 0 && source < n ? x[source] : 0;
    }
    team.team_barrier();
    y[first + thread] = weighted_sum(weights, &staged(thread));
  }
};

/// `tuned`, with nested ranges in place of loops of a fixed length.
struct PacksByNestedRange {
  static constexpr int packs = 2 * team_size;
  static constexpr int tile = packs * Pack<float>::size;
  static constexpr std::size_t scratch_bytes = aligned_scratch_bytes<Pack<float>>(packs + 2);

  const float* x;
  float* y;
  std::int64_t n;
  Weights<float> weights;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const auto staged = aligned_scratch<Pack<float>>(team, packs + 2);
    const std::int64_t first = std::int64_t{team.league_rank()} * packs;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, packs + 2), [&](int slot) {
      const std::int64_t source = first + slot - 1;
      const bool inside = source >= 0 && source < n / Pack<float>::size;
      staged(slot) = inside ? reinterpret_cast<const Pack<float>*>(x)[source] : Pack<float>{};
    });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, packs), [&](int pack) {
      reinterpret_cast<Pack<float>*>(y)[first + pack] =
          weighted_sums(weights, staged(pack), staged(pack + 1), staged(pack + 2));
    });
  }
};

template <class Kernel>
Launch prepare(Workspace& workspace) {
  const auto x = workspace.input<float>("x");
  if (x.size % Kernel::tile != 0) refuse("this step needs n to be a multiple of ", Kernel::tile);
  const Kernel kernel{x, workspace.output<float>("y"), x.size,
                      weights_of<float>(workspace.parameters())};
  Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<team_size>> policy(
      space_of(workspace), static_cast<int>(x.size / Kernel::tile), team_size);
  policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes));
  return [=] { Kokkos::parallel_for("porting_step", policy, kernel); };
}

Catalogue steps_catalogue() {
  Scenario steps = scenario();
  steps.name = "steps";
  Catalogue catalogue = make_catalogue();
  catalogue.add(steps, {{"numbers-by-nested-range", cuda_direct, kokkos_direct},
                        {"numbers-by-rank", cuda_direct, prepare<NumbersByRank>},
                        {"packs-by-nested-range", cuda_tuned, prepare<PacksByNestedRange>},
                        {"packs-by-fixed-loop", cuda_tuned, kokkos_tuned}});
  return catalogue;
}

}  // namespace
}  // namespace parity::stencil

int main(int argc, char** argv) {
  return parity::run_command_line(argc, argv, parity::stencil::steps_catalogue());
}
