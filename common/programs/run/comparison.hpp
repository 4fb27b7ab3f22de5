// From two folders of traces to all that can be said of their values.
#pragma once

#include "programs/blame/compare.hpp"
#include "programs/time/times.hpp"

namespace parity::programs {

/// What the traces say of one program.
struct Description {
  std::string command;
  std::string kind;
  bool on_gpu = false;
  std::vector<std::string> executables;
  std::map<std::string, std::string> facts;
  Times times_under_tracing;
  /// What it printed in each run, the one for its values first.
  std::vector<std::string> outputs;
  bool may_race = false;
  std::string idle_processes;  ///< for `trace::idle_variable`
};

struct Comparison {
  Verdict verdict = Verdict::failed;
  int ranks = 1;
  Both<Description> programs;
  ProcessComparison found;
  Plans plans;
  /// Why the verdict is `failed`.
  std::vector<Finding> failures;
};

/// With `rules.snapped`, `earlier` tells which printed numbers are times. Throws InputError for a
/// bad trace, or a rule that names nothing.
Comparison compare_folders(const Both<std::string>& folders, const Rules& rules,
                           const Comparison* earlier = nullptr);

/// The processes of one rank that launched anything, in the run for values.
std::vector<Trace> traces_of_rank(const std::string& folder, std::size_t rank);

/// One run of a program, as its slowest rank took it. Nothing if it left no whole traces.
std::optional<Times> times_of_run(const std::string& folder, const std::string& run);
/// For `trace::loop_variable`. Empty if a rank has several processes.
std::string loops_of_run(const std::string& folder, const std::string& run);
std::vector<Times> timed_runs_in(const std::string& folder);

}  // namespace parity::programs
