// What the host does between kernels, and the most that it could cost.
#include <algorithm>

#include "explain/causes/slow.hpp"

namespace parity::causes {
namespace {

// The most that one more of each costs, in ms, beside what the profile timed.
constexpr double wait_ms = 0.015;
constexpr double launch_ms = 0.005;
/// What Kokkos adds to a launch. It shows only after a kernel shorter than `short_kernel_ms`.
constexpr double kokkos_launch_ms = 0.003;
constexpr double short_kernel_ms = 0.006;
/// The card idles during a wait or a copy, and about twice as long again until the next launch.
constexpr double restart_factor = 3;

template <class Test>
double launches_where(const Profile& profile, const Test& test) {
  double launches = 0;
  for (const KernelProfile& kernel : profile.kernels)
    launches += test(kernel) ? kernel.launches : 0;
  return launches;
}

/// Launches whose functor Kokkos copies to the device first, after a wait for the one before.
double heavy_launches(const Profile& profile) {
  return launches_where(profile, [](const KernelProfile& kernel) {
    return Dispatch(kernel.symbol).through_constant_memory;
  });
}

bool by_kokkos(const KernelProfile& kernel) { return !Dispatch(kernel.symbol).policy.empty(); }

double short_kokkos_launches(const Profile& profile) {
  return launches_where(profile, [](const KernelProfile& kernel) {
    return by_kokkos(kernel) && kernel.device_ms < short_kernel_ms * kernel.launches;
  });
}

}  // namespace

std::vector<Suspect> host_suspects(const BackendResult& slow, const BackendResult& fast,
                                   const Tally& idle_gaps) {
  const Profile& a = *slow.profile;
  const Profile& b = *fast.profile;
  // With an empty policy, the remedy is in CUDA's words.
  std::map<std::string, std::string> names;
  if (launches_where(a, by_kokkos) == 0) names["policy"] = "";
  std::vector<Suspect> suspects;
  const auto suspect = [&](FindingKind kind, double value, double against, double each_ms,
                           double timed_ms = 0, const char* idle = "") {
    if (value <= against) return;
    double ms = (value - against) * each_ms + std::max(0.0, timed_ms);
    if (idle_gaps.count(idle) > 0) ms = std::min(ms, restart_factor * idle_gaps.at(idle));
    suspects.push_back(
        {{kind, Effect::cause, names, {{"value", value}, {"against", against}}}, ms});
  };
  // Each comes before those that it brings along: an allocation has a memset, and a copy a wait.
  const Both<double> heavy{heavy_launches(a), heavy_launches(b)};
  suspect(FindingKind::allocations, a.allocations, b.allocations, 3 * wait_ms,
          a.allocation_ms - b.allocation_ms);
  suspect(FindingKind::large_functor, heavy[0], heavy[1], wait_ms);
  suspect(FindingKind::copies, a.copies - heavy[0], std::max(0.0, b.copies - heavy[1]), wait_ms,
          restart_factor * (a.copy_ms - b.copy_ms), "copies");
  suspect(FindingKind::fences, a.synchronisations - heavy[0],
          std::max(0.0, b.synchronisations - heavy[1]), wait_ms, 0, "waits");
  suspect(FindingKind::more_launches, a.launches, b.launches, launch_ms);
  if (idle_gaps.count("host") > 0) {
    suspect(FindingKind::short_launches, short_kokkos_launches(a), short_kokkos_launches(b),
            kokkos_launch_ms, 0, "host");
  }
  // Events leave dispatch out, and the dispatch of a launch that waits includes its kernels.
  if (slow.timer == "wall clock" && a.synchronisations == 0) {
    suspect(FindingKind::dispatch, slow.dispatch_ms, fast.dispatch_ms, 1);
  }
  return suspects;
}

}  // namespace parity::causes
