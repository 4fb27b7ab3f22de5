#include <sched.h>

#include <cstring>
#include <thread>

#include "measure/timing.hpp"
#include "parity/statistics.hpp"
#include "parity/system.hpp"
#include "system/stopwatch.hpp"

namespace parity {
namespace {

/// A thread inherits its maker's affinity, which OMP_PROC_BIND narrows to one core.
void use_any_core() {
  cpu_set_t cores;
  std::memset(&cores, 0xff, sizeof(cores));
  sched_setaffinity(0, sizeof(cores), &cores);
}

}  // namespace

void add_ceiling_shares(const std::vector<Run*>& runs, const Environment& environment,
                        Result& result) {
  const double arithmetic_rate = result.operation_type == "fp32"   ? environment.fp32_gflop_per_s
                                 : result.operation_type == "fp64" ? environment.fp64_gflop_per_s
                                                                   : environment.int32_gop_per_s;
  for (const Run* run : runs) {
    BackendResult& timed = result.backends.at(run->backend().name());
    const auto consider = [&](const std::string& ceiling, double amount, double billions_per_s) {
      if (amount <= 0 || billions_per_s <= 0 || timed.median_ms <= 0) return;
      const double share = amount / billions_per_s / 1e6 / timed.median_ms;
      if (share <= timed.ceiling_share.value_or(0)) return;
      timed.ceiling_share = share;
      timed.ceiling = ceiling;
    };
    if (run->backend().on_gpu()) {
      consider("copy", result.bytes, environment.copy_gb_per_s);
      consider(result.operation_type, result.operations, arithmetic_rate);
    } else {
      consider("host copy", result.bytes, environment.host_copy_gb_per_s);
    }
  }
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
