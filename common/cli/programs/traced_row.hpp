// From two folders of traces to the one row of a record.
#pragma once

#include "cli/programs/commands.hpp"
#include "programs/blame/compare.hpp"
#include "programs/time/times.hpp"

namespace parity::cli {

/// Throws InputError for a rule that is malformed.
programs::Rules rules_of(const std::optional<double>& tolerance, const ProgramOptions& given);

/// One run of a program, as its slowest rank took it. Nothing if it left no whole traces.
std::optional<programs::Times> times_of_run(const std::string& folder, const std::string& run);

/// Each side's timed runs.
using TimedRuns = Both<std::vector<programs::Times>>;
std::vector<double> whole_times(const std::vector<programs::Times>& runs);

class TracedRow {
 public:
  /// A row of programs that could not be compared.
  TracedRow();
  /// Compares the values. Throws InputError for a bad trace, or a rule that names nothing.
  TracedRow(const Both<std::string>& folders, const programs::Rules& rules);

  /// Without timed runs, takes the kernels' times from the traces of values.
  void add_times(const TimedRuns& runs);
  void add_ratio(const Interval& ratio, const std::optional<double>& max_ratio);
  Record finish(const std::string& commit, const std::optional<double>& max_ratio,
                const Invocation& invocation);

  Result row;
  programs::RankComparison found;
  Both<std::string> executables;

 private:
  void describe(int side, const trace::Trace& trace);

  std::map<std::string, std::string> facts_;
  Both<programs::Times> times_under_tracing_;
};

}  // namespace parity::cli
