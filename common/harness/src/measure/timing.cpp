#include "measure/timing.hpp"

#include <algorithm>
#include <random>

#include "device/gpu.hpp"
#include "model/shared_gpu.hpp"
#include "parity/statistics.hpp"
#include "system/stopwatch.hpp"

namespace parity {
namespace {

// Six is the fewest samples whose range is a 95% interval of the median.
constexpr std::size_t fewest_rounds = 6;
constexpr std::size_t usual_rounds = 24;
constexpr std::size_t most_rounds = 1000;
constexpr double tight_width = 0.004;
constexpr double warm_up_ms = 30;
// How long the stream is held beyond a launch's usual dispatch, before it counts as blocking.
constexpr double patience_ms = 25;
constexpr int attempts = 3;

using Sample = gpu::EventSample;

/// One series of samples. The control is a second series of the CUDA run.
struct Series {
  explicit Series(Run* timed) : run(timed) {}

  Run* run;
  double usual_dispatch_ms = 0;
  std::vector<double> device_ms;
  std::vector<double> dispatch_ms;
};

void make_ready(Run& run) {
  run.reset();
  if (run.backend().on_gpu()) gpu::flush_l2();
}

Sample time_by_wall_clock(Run& run) {
  make_ready(run);
  const Stopwatch stopwatch;
  run.launch();
  const double dispatch_ms = stopwatch.milliseconds();
  run.workspace().wait();
  return {stopwatch.milliseconds(), dispatch_ms};
}

/// A busy host can outlast the hold once; a launch that blocks does so every time.
std::optional<Sample> time_by_events(const Series& series) {
  for (int attempt = 0; attempt < attempts; ++attempt) {
    make_ready(*series.run);
    const double patience = (patience_ms + 2 * series.usual_dispatch_ms) * (attempt + 1);
    if (const auto sample = gpu::time_with_events([&] { series.run->launch(); }, patience)) {
      return sample;
    }
  }
  return std::nullopt;
}

/// Warms a GPU run up, and says why events on the harness's stream cannot time it, if so.
std::optional<std::string> probe(Series& series, bool shared) {
  Run& run = *series.run;
  const Stopwatch warming;
  Sample wall = time_by_wall_clock(run);
  for (int count = 1; count < 2 || warming.milliseconds() < warm_up_ms; ++count) {
    const Sample again = time_by_wall_clock(run);
    if (again.device_ms < wall.device_ms) wall = again;
  }
  series.usual_dispatch_ms = wall.dispatch_ms;

  const std::optional<Sample> events = time_by_events(series);
  if (!events) return "waits for the device inside its launch";
  run.reset();
  const bool escapes = gpu::writes_while_held([&] { run.launch(); }, run.workspace().writable(),
                                              std::min(wall.device_ms, 100.0) + 2);
  // Work elsewhere that touches none of our buffers still shows as time that the events missed.
  // But so does waiting for a turn on a shared GPU.
  const bool unexplained =
      !shared && wall.device_ms > 1.5 * (events->device_ms + wall.dispatch_ms) + 0.1;
  if (escapes || unexplained) return "launches work on another stream than the harness's";
  return std::nullopt;
}

bool is_settled(const std::vector<Series>& all, bool paired, const Request& request) {
  if (all.front().device_ms.size() < usual_rounds) return false;
  const Interval interval =
      paired ? paired_ratio(all[1].device_ms, all[0].device_ms) : median_interval(all[0].device_ms);
  if (paired && request.max_ratio && judge(interval, *request.max_ratio) == Gate::inconclusive) {
    return false;
  }
  return interval.high - interval.low <= tight_width * interval.median;
}

void take_samples(std::vector<Series>& all, bool by_events, bool paired, const Request& request) {
  const bool on_gpu = all.front().run->backend().on_gpu();
  const double cap_seconds = request.max_seconds > 0 ? request.max_seconds : on_gpu ? 1 : 0.25;
  std::vector<Series*> order(all.size());
  std::transform(all.begin(), all.end(), order.begin(), [](Series& series) { return &series; });
  std::mt19937_64 random(std::random_device{}());

  const Stopwatch stopwatch;
  for (std::size_t round = 1; round <= most_rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (Series* series : order) {
      const auto sample = by_events ? time_by_events(*series) : time_by_wall_clock(*series->run);
      if (!sample)
        throw BackendError(series->run->backend().name() + " blocks in some launches only");
      series->device_ms.push_back(sample->device_ms);
      series->dispatch_ms.push_back(sample->dispatch_ms);
    }
    if (round < fewest_rounds) continue;
    if (stopwatch.milliseconds() > 1000 * cap_seconds || is_settled(all, paired, request)) break;
  }
}

void store(const Series& series, bool by_events, Result& result) {
  BackendResult& timed = result.backends.at(series.run->backend().name());
  timed.samples_ms = series.device_ms;
  timed.median_ms = median(series.device_ms);
  timed.dispatch_ms = median(series.dispatch_ms);
  timed.timer = by_events ? "events" : "wall clock";
}

void time_on_gpu(std::vector<Series> all, const Request& request, Result& result) {
  const bool shared_before = gpu::is_shared();
  bool by_events = true;
  for (Series& series : all) {
    const auto obstacle = probe(series, shared_before);
    if (!obstacle) continue;
    by_events = false;
    result.notes.push_back(concat(series.run->backend().name(), ' ', *obstacle,
                                  ", so both sides are timed by the wall clock"));
  }
  const std::size_t sides = all.size();
  const bool paired = sides > 1 && all.front().run->backend().side() == Side::cuda;
  if (paired) all.push_back(all.front());
  take_samples(all, by_events, paired, request);
  if (shared_before || gpu::is_shared()) result.notes.emplace_back(shared_gpu_note);

  for (std::size_t side = 0; side < sides; ++side) store(all[side], by_events, result);
  if (!paired) return;
  result.ratio = paired_ratio(all[1].device_ms, all[0].device_ms);
  result.control = paired_ratio(all.back().device_ms, all[0].device_ms);
  if (request.max_ratio) {
    result.gate = doubt_if_shared(judge(*result.ratio, *request.max_ratio), result);
  }
}

}  // namespace

void time_runs(const std::vector<Run*>& runs, const Request& request, Result& result) {
  std::vector<Series> on_gpu;
  for (Run* run : runs) {
    if (run->backend().on_gpu()) {
      on_gpu.emplace_back(run);
      continue;
    }
    std::vector<Series> alone{Series(run)};
    take_samples(alone, false, false, request);
    store(alone.front(), false, result);
  }
  if (!on_gpu.empty()) time_on_gpu(std::move(on_gpu), request, result);
}

}  // namespace parity
