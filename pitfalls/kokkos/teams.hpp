// Launching a demonstration's kernel on whichever space a back end wraps.
#pragma once

#include "kokkos/support.hpp"
#include "pitfalls/experiment.hpp"

namespace parity::pitfalls {

/// Enough for every kernel here.
inline constexpr int scratch_bytes = 8192;

struct Teams {
  int count;
  int size;
};

/// Four warps on a GPU. On a host, three threads, or as many as it has.
inline int team_size_on(const Backend& backend) {
  return backend.on_gpu() ? 128 : std::min(3, backend.threads());
}

template <template <class> class Kernel, class T>
std::vector<T> run_teams(Backend& backend, const char* label, Teams teams,
                         const std::vector<T>& input, std::size_t outputs, bool repaired) {
  const auto launch = [&](const Workspace& workspace, const Arguments<T>& arguments) {
    with_space(workspace, [&](const auto& space) -> Launch {
      using Space = std::decay_t<decltype(space)>;
      Kokkos::TeamPolicy<Space> policy(space, teams.count, teams.size);
      policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
      const Kernel<Space> kernel{arguments};
      return [=] { Kokkos::parallel_for(label, policy, kernel); };
    })();
  };
  const std::vector<T> blank(outputs, static_cast<T>(unwritten));
  return run_kernel(backend, input, blank, repaired, launch);
}

/// Runs both versions of a kernel, and judges them against `expected`.
template <template <class> class Kernel, class T>
Outcome judge_teams(Backend& backend, const char* label, int teams, const std::vector<T>& input,
                    const std::vector<T>& expected) {
  return judge_both(expected, [&](bool repaired) {
    return run_teams<Kernel>(backend, label, {teams, team_size_on(backend)}, input, expected.size(),
                             repaired);
  });
}

}  // namespace parity::pitfalls
