#include "programs/run/timing.hpp"

#include "core/system/stopwatch.hpp"
#include "core/timing/turns.hpp"
#include "parity/statistics.hpp"
#include "programs/trace/folder.hpp"

namespace parity::programs {

std::optional<Finding> Timing::run_once(int side) {
  const Stopwatch clock;
  const std::string name = trace::times_run(started_[side]++);
  std::optional<Finding> failure = runner_.run(side, name, "timing", loops_[side]);
  const std::optional<Times> times =
      failure ? std::nullopt : times_of_run(runner_.folders()[side], name);
  if (times) runs_[side].push_back(*times);
  spent_ms_ += clock.milliseconds();
  return failure;
}

// CUPTI's records add a few microseconds to each launch.
std::optional<Finding> Timing::choose_clocks(const Comparison& comparison) {
  constexpr double short_launch_ms = 0.2;
  for (const int side : both_sides) {
    if (runs_[side].empty() || !comparison.programs[side].on_gpu) continue;
    const Times recorded = runs_[side].front();
    if (!recorded.repeats || recorded.loop_ms > short_launch_ms * recorded.profile.launches)
      continue;
    loops_[side] = loops_of_run(runner_.folders()[side], trace::times_run(0));
    if (loops_[side].empty()) continue;
    if (std::optional<Finding> failure = run_once(side)) return failure;
    // A graph's kernels are not counted, and a run may take another number of steps.
    if (std::abs(runs_[side].back().launches - recorded.launches) <= recorded.launches / 50)
      continue;
    runs_[side].pop_back();
    loops_[side].clear();
  }
  return std::nullopt;
}

std::optional<Finding> Timing::finish(const Comparison& comparison,
                                      const std::optional<double>& max_ratio, double max_seconds,
                                      Result& row) {
  constexpr std::size_t fewest_for_interval = 6;
  constexpr std::size_t most_rounds = 40;
  const bool gated = max_ratio && passes(row.verdict);
  const auto ratio = [&](const Samples& b, const Samples& a) -> std::optional<Interval> {
    if (a.size() != b.size() || (!gated && a.size() < fewest_for_interval)) return std::nullopt;
    return gated ? sequential_ratio(b, a) : paired_ratio(b, a);
  };
  const auto is_settled = [&](const std::vector<Samples>& /*samples*/) {
    add_times(comparison, runs_, row);
    add_ratios(ratio, max_ratio, row);
    return runs_[0].size() >= most_rounds || (row.ratio && row.gate != Gate::inconclusive);
  };
  const bool is_wanted = passes(row.verdict) || max_seconds > 0;
  std::optional<Finding> failure = is_wanted ? choose_clocks(comparison) : std::nullopt;
  const double seconds_left = max_seconds - spent_ms_ / 1000;
  const Stopwatch clock;
  try {
    const auto turn = [&](std::size_t side, bool /*is_control*/) {
      if (std::optional<Finding> failed = run_once(static_cast<int>(side))) throw Finding(*failed);
      return 0.0;
    };
    if (!failure && !runs_[0].empty() && !runs_[1].empty() && (gated || seconds_left > 0)) {
      take_turns(2, false, {gated ? fewest_sequential_pairs - 1 : 1, seconds_left, is_settled},
                 turn, [&] { return clock.milliseconds(); });
    }
  } catch (const Finding& failed) {
    failure = failed;
  }
  if (failure) runs_ = {};
  is_settled({});
  note_quality_of_times(runs_, row);
  return failure;
}

}  // namespace parity::programs
