// What both sides work out on the host before a launch.
#include <algorithm>
#include <numeric>

#include "scenarios/factor/wheel.hpp"

namespace parity::factor {
namespace {

// Direct's blocks must all be resident at once, or a late one could hold the smallest divisor.
constexpr Grid direct_per_multiprocessor{8, 256};
// While one block waits for its next chunk, the others keep the multipliers busy.
constexpr Grid tuned_per_multiprocessor{16, groups};
// Past this many numbers, each gets a smaller share of the GPU.
constexpr std::int64_t numbers_with_whole_grid = 64;

/// The teams that a host runs at once.
Grid host_grid(const Workspace& workspace) {
  const auto threads = static_cast<int>(workspace.parameters().integer("team_size"));
  return {std::max(1, workspace.backend().threads() / threads), threads};
}

Grid chosen_grid(const Workspace& workspace, Grid per_multiprocessor) {
  const Parameters& parameters = workspace.parameters();
  Grid grid{per_multiprocessor.blocks * workspace.multiprocessors(), per_multiprocessor.threads};
  if (!workspace.backend().on_gpu()) grid = host_grid(workspace);
  if (!parameters.is_auto("blocks")) grid.blocks = static_cast<int>(parameters.integer("blocks"));
  if (!parameters.is_auto("threads")) {
    grid.threads = static_cast<int>(parameters.integer("threads"));
  }
  return grid;
}

}  // namespace

Grid direct_grid(const Workspace& workspace) {
  const Grid chosen = chosen_grid(workspace, direct_per_multiprocessor);
  if (workspace.backend().on_gpu()) return chosen;
  // A host would run further threads one after another, and each that came before the one with the
  // smallest divisor would search all the way to the root.
  const Grid most = host_grid(workspace);
  return {std::min(chosen.blocks, most.blocks), std::min(chosen.threads, most.threads)};
}

Grid tuned_grid(const Workspace& workspace) {
  Grid grid = chosen_grid(workspace, tuned_per_multiprocessor);
  const std::int64_t count = workspace.parameters().integer("count");
  if (workspace.parameters().is_auto("blocks") && count > numbers_with_whole_grid) {
    grid.blocks = static_cast<int>(divide_up(grid.blocks * numbers_with_whole_grid, count));
  }
  return grid;
}

std::vector<std::uint16_t> make_wheel() {
  std::vector<std::uint16_t> wheel;
  for (std::uint32_t spoke = 2; spoke <= turn_length + 1; ++spoke) {
    if (std::gcd(spoke, turn_length) == 1) wheel.push_back(static_cast<std::uint16_t>(spoke));
  }
  for (int k = 0; k < spokes; ++k) {
    std::uint16_t inverse = 1;
    while (wheel[k] * inverse % turn_length != 1) ++inverse;
    wheel.push_back(inverse);
  }
  return wheel;
}

}  // namespace parity::factor
