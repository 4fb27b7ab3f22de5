// Each side runs once for its values and once undisturbed, for its time and for what it prints
// then. If that leaves anything open, it runs again with zeros in its new memory; and if it then
// differs from itself, once more as at first.
#include "programs/run/session.hpp"

#include "core/system/activity.hpp"
#include "core/system/stopwatch.hpp"
#include "core/timing/turns.hpp"
#include "parity/statistics.hpp"
#include "programs/run/settle.hpp"
#include "programs/trace/folder.hpp"

namespace parity::programs {
namespace {

/// Ends the timing.
struct RunFailed {};

class Session {
 public:
  Session(Runner& runner, const ProgramRequest& request) : runner_(runner), request_(request) {}

  Outcome run() {
    compare_values();
    Result row = row_of(comparison_);
    if (failures_.empty() && row.verdict != Verdict::failed) {
      settle_in_lockstep(runner_, comparison_, request_, row);
      time_in_turns(row);
    }
    if (!failures_.empty()) report_failures(row);
    row.programs->commands = runner_.settings().commands;
    row.programs->runs = runner_.runs();
    return {std::move(comparison_), std::move(row)};
  }

 private:
  bool run(int side, const std::string& run, const std::string& step) {
    std::optional<Finding> failure = runner_.run(side, run, step);
    if (failure) failures_.push_back(*failure);
    return !failure;
  }

  void compare() {
    announce({"comparing the traces", ""});
    comparison_ = compare_folders(runner_.folders(), request_.rules);
  }

  bool has_values(int side) const {
    return !trace::files_of_run(runner_.folders()[side], trace::values_run).empty();
  }

  /// An index read from unset memory is far out of range, unless that memory holds zeros.
  void check_for_crash_on_unset(int side) {
    Finding failure = failures_.back();
    if (failure.kind != FindingKind::program_failed || !has_values(side) ||
        runner_.run(side, trace::again_run, "repeating") ||
        !runner_.run(side, trace::check_run, "repeating")) {
      return;
    }
    failures_.push_back(
        {FindingKind::fails_on_unset, Effect::fault, {{"program", program_names[side]}}});
  }

  void compare_values() {
    for (const int side : both_sides) {
      if (!run(side, trace::values_run, "tracing")) check_for_crash_on_unset(side);
    }
    if (!has_values(0) || !has_values(1)) return;
    for (const int side : both_sides) {
      if (failures_.empty()) time_once(side);
    }
    compare();
    const bool may_race = comparison_.programs[0].may_race || comparison_.programs[1].may_race;
    if (!failures_.empty() || comparison_.verdict == Verdict::failed ||
        (comparison_.verdict == Verdict::identical && !may_race)) {
      return;
    }
    if (!run(0, trace::again_run, "repeating") || !run(1, trace::again_run, "repeating")) return;
    compare();
    const Both<bool> is_erratic = comparison_.found.is_erratic;
    bool checked = false;
    for (const int side : both_sides) {
      const bool is_unsteady = comparison_.programs[side].may_race && !passes(comparison_.verdict);
      if (is_erratic[side] || is_unsteady)
        checked = run(side, trace::check_run, "repeating") || checked;
    }
    if (checked) compare();
  }

  double time_once(int side) {
    const Stopwatch clock;
    const std::string name = trace::times_run(timed_runs_[side]++);
    const std::optional<Times> times =
        run(side, name, "timing") ? times_of_run(runner_.folders()[side], name) : std::nullopt;
    if (times) runs_[side].push_back(*times);
    timing_ms_ += clock.milliseconds();
    return times ? times->whole_ms : 0;
  }

  void time_in_turns(Result& row) {
    constexpr std::size_t fewest_for_interval = 6;
    constexpr std::size_t most_rounds = 40;
    const bool gated = request_.max_ratio && passes(row.verdict);
    const auto ratio = [&]() -> std::optional<Interval> {
      if (gated) return sequential_ratio(whole_times(runs_[1]), whole_times(runs_[0]));
      if (runs_[0].size() < fewest_for_interval) return std::nullopt;
      return paired_ratio(whole_times(runs_[1]), whole_times(runs_[0]));
    };
    const auto is_settled = [&](const std::vector<Samples>& /*samples*/) {
      if (const std::optional<Interval> found = ratio()) add_ratio(*found, request_.max_ratio, row);
      return runs_[0].size() >= most_rounds || (row.ratio && row.gate != Gate::inconclusive);
    };
    const double seconds_left = request_.max_seconds - timing_ms_ / 1000;
    const Stopwatch clock;
    try {
      if (runs_[0].empty() || runs_[1].empty()) throw RunFailed{};
      const auto turn = [&](std::size_t side, bool /*is_control*/) {
        const double ms = time_once(static_cast<int>(side));
        if (ms == 0) throw RunFailed{};
        return ms;
      };
      if (gated || seconds_left > 0) {
        take_turns(2, false, {gated ? fewest_sequential_pairs - 1 : 1, seconds_left, is_settled},
                   turn, [&] { return clock.milliseconds(); });
      }
      is_settled({});
    } catch (const RunFailed&) {
      runs_ = {};
    }
    add_times(comparison_, runs_, row);
  }

  void report_failures(Result& row) const {
    const auto is_told = [&](const Finding& finding) {
      return finding.kind == FindingKind::nothing_traced &&
             std::any_of(failures_.begin(), failures_.end(), [&](const Finding& failure) {
               return failure.names.at("program") == finding.names.at("program");
             });
    };
    row.findings.erase(std::remove_if(row.findings.begin(), row.findings.end(), is_told),
                       row.findings.end());
    row.findings.insert(row.findings.begin(), failures_.begin(), failures_.end());
    row.verdict = row.find(FindingKind::fails_on_unset) != nullptr ? Verdict::not_repeatable
                                                                   : Verdict::failed;
    row.gate = row.backends[program_names[1]].gate = Gate::none;
  }

  Runner& runner_;
  const ProgramRequest& request_;
  Comparison comparison_;
  std::vector<Finding> failures_;
  TimedRuns runs_;
  Both<int> timed_runs_{};
  double timing_ms_ = 0;
};

}  // namespace

Outcome compare_programs(Runner& runner, const ProgramRequest& request) {
  return Session(runner, request).run();
}

}  // namespace parity::programs
