#include <sched.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "core/system/stopwatch.hpp"
#include "pairs/measure/timing.hpp"
#include "parity/statistics.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

/// A thread inherits its maker's affinity, which OMP_PROC_BIND narrows to one core.
void use_any_core() {
  cpu_set_t cores;
  std::memset(&cores, 0xff, sizeof(cores));
  sched_setaffinity(0, sizeof(cores), &cores);
}

}  // namespace

double host_cache_bytes() {
  // Each group of cores may have a last level of its own, so this is a generous bound.
  constexpr double least = 1 << 26;
  const double groups = 1 + std::thread::hardware_concurrency() / 8.0;
  return std::max(least, groups * static_cast<double>(sysconf(_SC_LEVEL3_CACHE_SIZE)));
}

double measure_host_copy(int threads) {
  constexpr int repeats = 5;
  threads = std::max(threads, 1);
  const auto share =
      static_cast<std::int64_t>(std::min(0x1p28, available_host_memory() / 8)) / threads;
  Array from(Type::u8, {threads * share});
  Array to(Type::u8, from.shape());
  const auto on_all_threads = [&](const auto& work) {
    const Stopwatch stopwatch;
    std::vector<std::thread> workers;
    workers.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      workers.emplace_back([&, thread] {
        use_any_core();
        work(thread * share);
      });
    }
    for (std::thread& worker : workers) worker.join();
    return stopwatch.milliseconds();
  };

  on_all_threads([&](std::int64_t first) { std::memset(from.bytes() + first, 1, share); });
  std::vector<double> samples(repeats);
  for (double& sample : samples) {
    sample = on_all_threads(
        [&](std::int64_t first) { std::memcpy(to.bytes() + first, from.bytes() + first, share); });
  }
  return 2.0 * from.size_bytes() / median(samples) / 1e6;
}

}  // namespace parity
