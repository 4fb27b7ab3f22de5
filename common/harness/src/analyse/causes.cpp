// Names a difference between two profiles only if it points the right way, and lies where the time
// went: inside the kernels or outside them.
#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <numeric>

#include "analyse/causes.hpp"

namespace parity {
namespace {

constexpr double smallest_gap = 0.03;
/// A place that holds less of the gap than this is not blamed for it.
constexpr double smallest_share = 0.2;

using Causes = std::vector<std::string>;

std::string percent(double fraction) { return concat(std::lround(100 * fraction), '%'); }

std::string duration(double ms) {
  const bool in_ms = std::abs(ms) >= 1;
  return concat(std::fixed, std::setprecision(in_ms ? 2 : 1), in_ms ? ms : 1000 * ms,
                in_ms ? " ms" : " us");
}

std::int64_t volume(const std::vector<std::int64_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::string shape(const KernelProfile& kernel) {
  return concat(volume(kernel.grid), volume(kernel.grid) == 1 ? " block of " : " blocks of ",
                volume(kernel.block), " threads");
}

double kernel_ms(const Profile& profile) {
  double sum = 0;
  for (const KernelProfile& kernel : profile.kernels) sum += kernel.device_ms;
  return sum;
}

const KernelProfile& longest_kernel(const Profile& profile) {
  return *std::max_element(profile.kernels.begin(), profile.kernels.end(),
                           [](const auto& a, const auto& b) { return a.device_ms < b.device_ms; });
}

/// Twins run in the same order. If the sides have different kernels, only the longest are paired.
std::vector<std::pair<KernelProfile, KernelProfile>> twins(const Profile& slow,
                                                           const Profile& fast) {
  if (slow.kernels.empty() || fast.kernels.empty()) return {};
  if (slow.kernels.size() != fast.kernels.size()) {
    return {{longest_kernel(slow), longest_kernel(fast)}};
  }
  std::vector<std::pair<KernelProfile, KernelProfile>> pairs;
  pairs.reserve(slow.kernels.size());
  for (std::size_t k = 0; k < slow.kernels.size(); ++k) {
    pairs.emplace_back(slow.kernels[k], fast.kernels[k]);
  }
  return pairs;
}

std::string occupancy_limits(const KernelProfile& slow, const KernelProfile& fast) {
  std::vector<std::string> limits;
  if (slow.registers > fast.registers) {
    limits.push_back(concat(slow.registers, " registers against ", fast.registers));
  }
  if (slow.shared_bytes > fast.shared_bytes) {
    limits.push_back(
        concat(slow.shared_bytes, " bytes of shared memory against ", fast.shared_bytes));
  }
  return limits.empty() ? "" : ", with " + join(limits, " and ");
}

void add_kernel_causes(const KernelProfile& slow, const KernelProfile& fast, Causes& causes) {
  if (slow.local_bytes > fast.local_bytes) {
    causes.push_back(concat("Spills: ", slow.name, " keeps ", slow.local_bytes,
                            " bytes a thread in local memory, against ", fast.local_bytes, '.'));
  }
  if (slow.occupancy * (1 + smallest_gap) < fast.occupancy) {
    causes.push_back(concat("Lower occupancy: ", slow.name, " can reach ", percent(slow.occupancy),
                            " against ", percent(fast.occupancy), occupancy_limits(slow, fast),
                            '.'));
  }
  // Kokkos lays a team along y, so only the totals are comparable.
  if (shape(slow) != shape(fast)) {
    causes.push_back(concat("Launch shape: ", slow.name, " runs as ", shape(slow), ", against ",
                            shape(fast), '.'));
  }
}

void add_count_cause(const char* what, int slow, int fast, Causes& causes) {
  if (slow > fast) causes.push_back(concat("More ", what, ": ", slow, " against ", fast, '.'));
}

void add_host_causes(const BackendResult& slow, const BackendResult& fast, double least_ms,
                     Causes& causes) {
  add_count_cause("synchronisations", slow.profile->synchronisations,
                  fast.profile->synchronisations, causes);
  add_count_cause("allocations", slow.profile->allocations, fast.profile->allocations, causes);
  add_count_cause("copies and memsets", slow.profile->copies, fast.profile->copies, causes);
  // Events leave dispatch out, and the dispatch of a launch that waits includes its kernels.
  const bool dispatch_counts = slow.timer == "wall clock" && slow.profile->synchronisations == 0;
  if (dispatch_counts && slow.dispatch_ms - fast.dispatch_ms >= least_ms) {
    causes.push_back(concat("Slower dispatch: the host spends ", duration(slow.dispatch_ms),
                            " in the launch, against ", duration(fast.dispatch_ms), '.'));
  }
}

Causes compare_profiles(const BackendResult& slow, const BackendResult& fast, double gap_ms) {
  const double inside_ms = kernel_ms(*slow.profile) - kernel_ms(*fast.profile);
  const double least_ms = smallest_share * gap_ms;
  Causes causes;
  if (gap_ms - inside_ms >= least_ms) add_host_causes(slow, fast, least_ms, causes);
  add_count_cause("kernel launches", slow.profile->launches, fast.profile->launches, causes);

  std::vector<std::string> slower_kernels;
  const auto pairs = twins(*slow.profile, *fast.profile);
  for (const auto& [slow_kernel, fast_kernel] : pairs) {
    const double lost_ms = slow_kernel.device_ms - fast_kernel.device_ms;
    if (inside_ms < least_ms || lost_ms * pairs.size() < least_ms) continue;
    slower_kernels.push_back(slow_kernel.name);
    add_kernel_causes(slow_kernel, fast_kernel, causes);
  }
  if (!causes.empty()) return causes;

  const std::string none = "No recorded difference can account for it. ";
  if (slower_kernels.empty()) {
    return {none + "The time is lost outside the kernels: see their timeline in Nsight Systems."};
  }
  return {concat(none, "The time is lost inside ", join(slower_kernels),
                 ": compare the instructions and memory traffic in Nsight Compute.")};
}

}  // namespace

std::vector<std::string> find_causes(const Result& result) {
  const auto cuda = result.backends.find("cuda");
  const auto kokkos = result.backends.find("kokkos");
  if (!result.ratio || cuda == result.backends.end() || kokkos == result.backends.end()) return {};

  const Interval& ratio = *result.ratio;
  const double gap = std::max(ratio.median, 1 / ratio.median) - 1;
  if (gap <= smallest_gap) {
    return {concat("The two sides are within ", percent(smallest_gap), ": no gap to explain.")};
  }
  if (ratio.low <= 1 && ratio.high >= 1) {
    return {"The ratio's interval includes 1, so the gap may be noise: raise --max-seconds."};
  }

  const auto& [slow_name, slow] = *(ratio.median > 1 ? kokkos : cuda);
  const auto& [fast_name, fast] = *(ratio.median > 1 ? cuda : kokkos);
  const double gap_ms = gap * fast.median_ms;
  const std::string lead = concat(slow_name, " takes ", percent(gap), " (", duration(gap_ms),
                                  ") longer than ", fast_name, '.');
  if (!slow.profile || !fast.profile)
    return {lead + " Without a profile of both, no cause is known."};

  Causes causes = compare_profiles(slow, fast, gap_ms);
  causes.insert(causes.begin(), concat(lead, " Under the profiler its kernels take ",
                                       duration(kernel_ms(*slow.profile)), " against ",
                                       duration(kernel_ms(*fast.profile)), '.'));
  return causes;
}

}  // namespace parity
