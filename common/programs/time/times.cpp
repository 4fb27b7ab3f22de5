#include "programs/time/times.hpp"

#include <sstream>

#include "programs/time/main_loop.hpp"

namespace parity::programs {
namespace {

using trace::Activity;
using trace::SpanRecord;

constexpr std::array<const char*, 4> outside_names = {"copies", "allocations", "waits", "host"};

/// Each moment counts once, for the first of these that is under way: kernel, copy, allocation,
/// wait.
std::size_t precedence_of(Activity activity) {
  switch (activity) {
    case Activity::kernel: return 0;
    case Activity::allocation: return 2;
    case Activity::wait: return 3;
    default: return 1;
  }
}

double milliseconds(std::uint64_t nanoseconds) { return 1e-6 * static_cast<double>(nanoseconds); }

/// A Kokkos that is built for CUDA may run all of a program's kernels on the host.
bool ends_on_host(const Trace& trace) {
  const SpanRecord* last = nullptr;
  for (const SpanRecord& span : trace.spans) {
    if (span.activity == Activity::kernel && !trace.kernels[span.kernel].is_kokkos_own() &&
        (last == nullptr || span.end_ns > last->end_ns))
      last = &span;
  }
  return !trace.on_gpu() ||
         (last != nullptr && trace.kernels[last->kernel].action == trace::Action::host_kernel);
}

/// In order of start, without Kokkos's start-up or what follows the last work.
std::vector<SpanRecord> timed_spans(const Trace& trace) {
  constexpr std::size_t most_start_up_kernels = 8;
  std::vector<SpanRecord> spans = trace.spans;
  std::stable_sort(spans.begin(), spans.end(), [](const SpanRecord& a, const SpanRecord& b) {
    return a.start_ns < b.start_ns;
  });
  const auto is = [](Activity activity) {
    return [=](const SpanRecord& span) { return span.activity == activity; };
  };
  const auto started = std::find_if(spans.begin(), spans.end(), is(Activity::start_up));
  const std::size_t early_kernels = std::count_if(spans.begin(), started, is(Activity::kernel));
  if (started != spans.end() && early_kernels <= most_start_up_kernels)
    spans.erase(spans.begin(), started);
  spans.erase(std::remove_if(spans.begin(), spans.end(), is(Activity::start_up)), spans.end());
  spans.erase(spans.begin(), std::find_if_not(spans.begin(), spans.end(), is(Activity::wait)));
  // On a host, work that calls no tool, as a graph's does, shows only in when the Views are freed.
  if (ends_on_host(trace)) return spans;
  while (!spans.empty() && precedence_of(spans.back().activity) > 1) spans.pop_back();
  return spans;
}

KernelProfile profile_of(const trace::TracedKernel& kernel) {
  KernelProfile profile;
  profile.name = kernel.name;
  profile.symbol = kernel.symbol;
  if (!kernel.shape) return profile;
  profile.grid.assign(kernel.shape->grid.begin(), kernel.shape->grid.end());
  profile.block.assign(kernel.shape->block.begin(), kernel.shape->block.end());
  profile.registers = static_cast<int>(kernel.shape->registers);
  profile.local_bytes = kernel.shape->local_bytes;
  profile.shared_bytes = kernel.shape->shared_bytes;
  return profile;
}

/// The share of a multiprocessor's threads that the kernel's blocks can fill.
double occupancy_of(const KernelProfile& kernel, const DeviceLimits& limits) {
  constexpr double warp = 32;
  constexpr double register_grain = 8;
  if (kernel.block.empty() || limits.threads <= 0) return 0;
  double threads = 1;
  for (const std::int64_t extent : kernel.block) threads *= static_cast<double>(extent);
  threads = warp * std::ceil(std::max(threads, 1.0) / warp);
  const double registers =
      register_grain * std::ceil(std::max(kernel.registers, 1) / register_grain);
  const double blocks = std::min(
      {1.0 * limits.blocks, limits.threads / threads, limits.registers / (registers * threads),
       limits.shared_bytes / std::max(static_cast<double>(kernel.shared_bytes), 1.0)});
  return std::floor(blocks) * threads / limits.threads;
}

void count(const SpanRecord& span, Profile& profile) {
  const double ms = milliseconds(span.end_ns - span.start_ns);
  const std::size_t kind = precedence_of(span.activity);
  ++*std::array{&profile.launches, &profile.copies, &profile.allocations,
                &profile.synchronisations}[kind];
  if (kind == 1) profile.copy_ms += ms;
  if (span.activity == Activity::allocation) profile.allocation_ms += ms;
  if (span.activity != Activity::host_copy) return;
  ++profile.host_copies;
  profile.host_copy_ms += ms;
}

/// Gives each moment of the window to one kernel, or to one kind of time outside them.
void share_out(const Trace& trace, const std::vector<SpanRecord>& spans,
               const Both<std::uint64_t>& window, Times& times) {
  // For each precedence, the union of the spans of that or a higher one, and how far it reaches.
  std::array<double, 4> covered_ms{};
  std::array<std::uint64_t, 4> covered_to{};
  covered_to.fill(window[0]);
  std::map<Index, KernelTime> kernels;
  std::map<Index, KernelProfile> profiles;
  for (const SpanRecord& span : spans) {
    const std::size_t own = precedence_of(span.activity);
    const double kernels_before = covered_ms[0];
    for (std::size_t level = own; level < covered_ms.size(); ++level) {
      const std::uint64_t from = std::max(span.start_ns, covered_to[level]);
      covered_to[level] = std::max(from, std::min(span.end_ns, window[1]));
      covered_ms[level] += milliseconds(covered_to[level] - from);
    }
    if (own == 0 && profiles.count(span.kernel) == 0)
      profiles[span.kernel] = profile_of(trace.kernels[span.kernel]);
    if (span.start_ns < window[0] || span.start_ns > window[1]) continue;
    count(span, times.profile);
    if (own > 0) {
      ++times.outside_calls[own - 1];
      continue;
    }
    const trace::TracedKernel& kernel = trace.kernels[span.kernel];
    KernelTime& time =
        kernels.try_emplace(span.kernel, KernelTime{{kernel.label, kernel.symbol}, kernel.name})
            .first->second;
    time.launches = ++profiles[span.kernel].launches;
    time.ms += covered_ms[0] - kernels_before;
    profiles[span.kernel].device_ms += milliseconds(span.end_ns - span.start_ns);
  }
  for (const auto& [kernel, time] : kernels) times.kernels.push_back(time);
  for (auto& [kernel, profile] : profiles) {
    profile.launches = std::max<decltype(profile.launches)>(profile.launches, 1);
    times.profile.kernels.push_back(profile);
  }
  for (std::size_t level = 0; level < covered_ms.size(); ++level) {
    const double next =
        level + 1 < covered_ms.size() ? covered_ms[level + 1] : milliseconds(window[1] - window[0]);
    times.outside_ms[level] = std::max(0.0, next - covered_ms[level]);
  }
}

Times clocked_times(const Trace& trace) {
  Times times;
  times.is_clocked = times.repeats = true;
  for (const SpanRecord& span : trace.spans) {
    if (span.activity == Activity::run) times.whole_ms = milliseconds(span.end_ns - span.start_ns);
    if (span.activity == Activity::loop) times.loop_ms = milliseconds(span.end_ns - span.start_ns);
  }
  if (times.loop_ms > 0) times.launches = std::strtoll(trace.fact("launches").c_str(), nullptr, 10);
  return times;
}

}  // namespace

double Times::kernel_ms() const {
  double sum = 0;
  for (const KernelTime& kernel : kernels) sum += kernel.ms;
  return sum;
}

void Times::add(const Times& later) {
  if (later.kernel_ms() > kernel_ms() || whole_ms == 0) profile = later.profile;
  whole_ms += later.whole_ms;
  set_up_ms += later.set_up_ms;
  loop_ms += later.loop_ms;
  repeats = repeats || later.repeats;
  is_clocked = is_clocked || later.is_clocked;
  launches += later.launches;
  kernels.insert(kernels.end(), later.kernels.begin(), later.kernels.end());
  for (std::size_t kind = 0; kind < outside_ms.size(); ++kind) {
    outside_ms[kind] += later.outside_ms[kind];
    outside_calls[kind] += later.outside_calls[kind];
  }
}

Times times_of(const Trace& trace) {
  Times times;
  if (trace.facts.count("launches") > 0) return clocked_times(trace);
  const std::vector<SpanRecord> spans = timed_spans(trace);
  if (spans.empty()) return times;
  std::uint64_t end = 0;
  std::vector<SpanRecord> launches;
  const bool counts_all = ends_on_host(trace);
  for (const SpanRecord& span : spans) {
    if (precedence_of(span.activity) <= 1 || counts_all) end = std::max(end, span.end_ns);
    if (span.activity == Activity::kernel) launches.push_back(span);
  }
  times.whole_ms = times.set_up_ms = milliseconds(end - spans.front().start_ns);
  if (launches.empty()) return times;
  const Loop loop = find_main_loop(launches, trace.kernels);
  const auto is_launch = [](const SpanRecord& span) { return span.activity == Activity::kernel; };
  times.launches = std::count_if(trace.spans.begin(), trace.spans.end(), is_launch);
  const std::size_t at_start_up = times.launches - launches.size();
  times.loop_launches = {at_start_up + loop.first, at_start_up + loop.last};
  times.repeats = loop.repeats;
  const Both<std::uint64_t> window = {
      launches[loop.first].start_ns,
      std::max(launches[loop.last].end_ns, launches[loop.first].start_ns)};
  share_out(trace, spans, window, times);
  times.set_up_ms = milliseconds(window[0] - spans.front().start_ns);
  times.loop_ms = milliseconds(window[1] - window[0]);
  if (!loop.repeats) {
    times.set_up_ms += times.loop_ms - times.kernel_ms();
    times.loop_ms = times.kernel_ms();
    times.outside_ms = {};
  }
  DeviceLimits limits;
  if (std::istringstream(trace.fact("limits")) >> limits.multiprocessors >> limits.clock_khz >>
      limits.threads >> limits.blocks >> limits.registers >> limits.shared_bytes) {
    times.profile.device = limits;
    for (KernelProfile& kernel : times.profile.kernels)
      kernel.occupancy = occupancy_of(kernel, limits);
  }
  return times;
}

std::vector<TimeShare> rank_kernels(const Both<Times>& times, const KernelGroups& groups) {
  // Kernels that only the timed run saw, such as those of a graph, go together by name.
  std::map<std::pair<Index, std::string>, TimeShare> shares;
  for (const int side : both_sides) {
    for (const KernelTime& kernel : times[side].kernels) {
      const auto found = groups[side].find(kernel.key);
      const bool known = found != groups[side].end();
      for (const auto& [group, part] : known ? found->second : std::map<Index, double>{{none, 1}}) {
        TimeShare& share = shares[{group, known ? "" : kernel.name}];
        std::vector<std::string>& names = share.names[side];
        if (std::find(names.begin(), names.end(), kernel.name) == names.end())
          names.push_back(kernel.name);
        share.launches[side] += std::llround(part * static_cast<double>(kernel.launches));
        share.ms[side] += part * kernel.ms;
      }
    }
  }
  std::vector<TimeShare> ranked;
  ranked.reserve(shares.size());
  for (auto& [group, share] : shares) ranked.push_back(std::move(share));
  std::stable_sort(ranked.begin(), ranked.end(), [](const TimeShare& a, const TimeShare& b) {
    return a.ms[1] - a.ms[0] > b.ms[1] - b.ms[0];
  });
  return ranked;
}

std::vector<TimeShare> outside_kernels(const Both<Times>& times) {
  std::vector<TimeShare> shares(outside_names.size());
  for (std::size_t kind = 0; kind < shares.size(); ++kind) {
    for (const int side : both_sides) {
      shares[kind].names[side] = {outside_names[kind]};
      shares[kind].launches[side] = times[side].outside_calls[kind];
      shares[kind].ms[side] = times[side].outside_ms[kind];
    }
  }
  const auto rest = [&](int side) {
    return std::max(0.0, times[side].whole_ms - times[side].set_up_ms - times[side].loop_ms);
  };
  shares.push_back(
      {{{{set_up_name}, {set_up_name}}}, {}, {times[0].set_up_ms, times[1].set_up_ms}});
  shares.push_back({{{{wind_down_name}, {wind_down_name}}}, {}, {rest(0), rest(1)}});
  return shares;
}

std::int64_t steps_of(const std::vector<TimeShare>& kernels) {
  // Many small kernels may run only now and then, as when arrays grow.
  double least_ms = 0;
  for (const TimeShare& share : kernels) least_ms += share.ms[0] / 100;
  std::map<std::int64_t, int> votes;
  for (const TimeShare& share : kernels) {
    if (share.names[0].empty() || share.names[1].empty() || share.ms[0] < least_ms) continue;
    const Both<std::int64_t> each = {
        share.launches[0] / static_cast<std::int64_t>(share.names[0].size()),
        share.launches[1] / static_cast<std::int64_t>(share.names[1].size())};
    if (each[0] == each[1] && each[0] > 2) ++votes[each[0]];
  }
  const auto most = std::max_element(
      votes.begin(), votes.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != votes.end() ? most->first : 0;
}

}  // namespace parity::programs
