// Each side runs once for its values and once undisturbed, for its time and for what it prints
// then. If that leaves anything open, it runs again with zeros in its new memory; and if it then
// differs from itself, once more as at first.
#include "programs/run/session.hpp"

#include "core/system/activity.hpp"
#include "programs/run/settle.hpp"
#include "programs/run/timing.hpp"
#include "programs/trace/folder.hpp"

namespace parity::programs {
namespace {

class Session {
 public:
  Session(Runner& runner, const ProgramRequest& request) : runner_(runner), request_(request) {}

  Outcome run() {
    compare_values();
    Result row = row_of(comparison_);
    if (failures_.empty() && row.verdict != Verdict::failed) {
      settle_in_lockstep(runner_, comparison_, request_, row);
      note(timing_.finish(comparison_, request_.max_ratio, request_.max_seconds, row));
    }
    if (!failures_.empty()) report_failures(row);
    row.programs->commands = runner_.settings().commands;
    row.programs->runs = runner_.runs();
    return {std::move(comparison_), std::move(row)};
  }

 private:
  bool note(const std::optional<Finding>& failure) {
    if (failure) failures_.push_back(*failure);
    return !failure;
  }
  bool run(int side, const std::string& run, const std::string& step) {
    return note(runner_.run(side, run, step));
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

  void cut_pools() {
    runner_.cuts = comparison_.found.cuts;
    for (const int side : both_sides) {
      if (!runner_.cuts[side].empty()) run(side, trace::values_run, "tracing its pools");
    }
    if (!runner_.cuts[0].empty() || !runner_.cuts[1].empty()) compare();
  }

  void compare_values() {
    for (const int side : both_sides) {
      if (!run(side, trace::values_run, "tracing")) check_for_crash_on_unset(side);
    }
    if (!has_values(0) || !has_values(1)) return;
    for (const int side : both_sides) {
      if (failures_.empty()) note(timing_.run_once(side));
    }
    compare();
    if (failures_.empty() && comparison_.verdict != Verdict::identical) cut_pools();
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
    // A race may end alike twice by chance, and would then pass for a read of unset memory.
    constexpr int more_checks = 3;
    for (int check = 0; check < more_checks && checked; ++check) {
      const Finding* unset = comparison_.found.judgement.find(FindingKind::reads_unset);
      const int side = unset != nullptr && unset->names.at("program") == program_names[1] ? 1 : 0;
      checked = unset != nullptr && run(side, trace::check_run, "repeating");
      if (checked) compare();
    }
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
  Timing timing_{runner_};
};

}  // namespace

Outcome compare_programs(Runner& runner, const ProgramRequest& request) {
  return Session(runner, request).run();
}

}  // namespace parity::programs
