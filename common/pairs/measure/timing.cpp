#include "pairs/measure/timing.hpp"

#include <algorithm>

#include "pairs/device/gpu.hpp"

namespace parity {
namespace {

constexpr double warm_up_ms = 30;
// How long the stream is held beyond a launch's usual dispatch, before it counts as blocking.
constexpr double patience_ms = 25;
constexpr int attempts = 3;
// The shortest kernel or copy takes longer than this, and events jitter by less.
constexpr double least_work_ms = 0.0005;
// What starting work and learning of its end can add to the wall clock.
constexpr double wall_clock_latency_ms = 0.03;

void make_ready(Run& run) {
  run.reset();
  if (run.backend().on_gpu()) gpu().flush_l2();
}

EventSample time_by_wall_clock(Run& run) {
  make_ready(run);
  const double start = gpu().wall_clock_ms();
  run.launch();
  const double dispatched = gpu().wall_clock_ms();
  run.workspace().wait();
  return {gpu().wall_clock_ms() - start, dispatched - start};
}

/// A busy host can outlast the hold once; a launch that blocks does so every time.
std::optional<EventSample> time_by_events(Run& run, const Launch& launch, double dispatch_ms) {
  for (int attempt = 1; attempt <= attempts; ++attempt) {
    make_ready(run);
    const double patience = (patience_ms + 2 * dispatch_ms) * attempt;
    if (const auto sample = gpu().time_with_events(launch, patience)) return sample;
  }
  return std::nullopt;
}

/// The least of each figure over a few samples, which leaves out interruptions.
std::optional<EventSample> least_by_events(Run& run, const Launch& launch, double dispatch_ms) {
  std::optional<EventSample> least;
  for (int count = 0; count < attempts; ++count) {
    const auto sample = time_by_events(run, launch, dispatch_ms);
    if (!sample) return std::nullopt;
    least = least.value_or(*sample);
    least->device_ms = std::min(least->device_ms, sample->device_ms);
    least->elsewhere_ms = std::min(least->elsewhere_ms, sample->elsewhere_ms);
  }
  return least;
}

EventSample warm_up(Run& run) {
  const double start = gpu().wall_clock_ms();
  EventSample fastest = time_by_wall_clock(run);
  do {
    const EventSample again = time_by_wall_clock(run);
    if (again.device_ms < fastest.device_ms) fastest = again;
  } while (gpu().wall_clock_ms() - start < warm_up_ms);
  return fastest;
}

/// Times runs on the GPU by events, having made sure that the events miss nothing.
class EventTimer {
 public:
  /// Warms the runs up, and adds a finding for each that events cannot time.
  EventTimer(const std::vector<Run*>& runs, std::vector<Finding>& findings)
      : empty_(least_by_events(
            *runs.front(), [] {}, 0)) {
    for (Run* run : runs) {
      const EventSample wall = warm_up(*run);
      usual_dispatch_ms_ = std::max(usual_dispatch_ms_, wall.dispatch_ms);
      const auto kind = obstacle(*run, wall);
      if (kind) findings.push_back({*kind, Effect::note, {{"contestant", run->name()}}});
    }
  }

  EventSample time(Run& run) const {
    auto sample = time_by_events(run, launch_of(run), usual_dispatch_ms_);
    if (!sample) throw BackendError(run.name() + " blocks in some launches only");
    // A single sample jitters far more than the least of several.
    if (escaped_ms(*sample) > usual_elsewhere_ms() + least_work_ms)
      sample->device_ms += escaped_ms(*sample);
    return *sample;
  }

 private:
  static Launch launch_of(Run& run) {
    return [&run] { run.launch(); };
  }

  double usual_elsewhere_ms() const { return empty_->elsewhere_ms.value_or(0); }

  /// Work that went on elsewhere after the harness's stream had finished.
  double escaped_ms(const EventSample& sample) const {
    return sample.elsewhere_ms.value_or(0) - usual_elsewhere_ms();
  }

  std::optional<FindingKind> obstacle(Run& run, const EventSample& wall) const {
    const auto events = least_by_events(run, launch_of(run), wall.dispatch_ms);
    if (!events || !empty_) return FindingKind::waits_for_the_device;
    if (escaped_ms(*events) > least_work_ms) return FindingKind::another_stream;
    if (events->device_ms < empty_->device_ms + least_work_ms) return FindingKind::no_device_work;
    // Where the driver cannot watch every stream, only the wall clock can vouch for the events.
    const bool vouched = wall.device_ms < 1.05 * events->device_ms + wall_clock_latency_ms;
    if (events->elsewhere_ms || vouched) return std::nullopt;
    return FindingKind::unseen_time;
  }

  std::optional<EventSample> empty_;  ///< of a launch that does nothing
  double usual_dispatch_ms_ = 0;
};

/// Another process's turn on the device looks just like late work on another stream.
void note_sharing(std::vector<Finding>& findings) {
  const auto unproven = [](const Finding& finding) {
    return finding.kind == FindingKind::another_stream;
  };
  findings.erase(std::remove_if(findings.begin(), findings.end(), unproven), findings.end());
  findings.push_back({FindingKind::shared_gpu});
}

}  // namespace

Turns time_in_turns(const std::vector<Run*>& runs, const Schedule& schedule) {
  const auto on_gpu = static_cast<std::size_t>(
      std::count_if(runs.begin(), runs.end(), [](Run* run) { return run->backend().on_gpu(); }));
  const bool shared_before = on_gpu > 0 && gpu().is_shared();
  Turns turns{{}, std::vector<Samples>(runs.size()), {}, false, {}};
  std::optional<EventTimer> events;
  if (on_gpu == runs.size()) events.emplace(runs, turns.findings);
  turns.by_events = events && turns.findings.empty();

  const Turn turn = [&](std::size_t place, bool is_control) {
    Run& run = *runs[place];
    const EventSample sample = turns.by_events ? events->time(run) : time_by_wall_clock(run);
    if (!is_control) turns.dispatch_ms[place].push_back(sample.dispatch_ms);
    return sample.device_ms;
  };
  Rounds rounds = take_turns(runs.size(), runs.size() > 1, schedule, turn,
                             [] { return gpu().wall_clock_ms(); });
  turns.device_ms = std::move(rounds.ms);
  turns.control_ms = std::move(rounds.control_ms);
  if (on_gpu > 0 && (shared_before || gpu().is_shared())) note_sharing(turns.findings);
  return turns;
}

}  // namespace parity
