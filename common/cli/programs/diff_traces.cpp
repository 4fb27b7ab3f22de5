#include "cli/commands.hpp"
#include "cli/programs/commands.hpp"
#include "core/timing/unpaired_ratio.hpp"
#include "explain/explain.hpp"
#include "parity/formats.hpp"
#include "programs/run/row.hpp"
#include "programs/trace/folder.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {

bool holds_traces(const std::string& path) {
  return !trace::trace_files(path).empty() || !trace::failure_marks(path).empty();
}

Exit diff_traces(const std::string& commit, const std::vector<std::string>& folders,
                 const DiffOptions& limits, const ProgramOptions& given,
                 const Invocation& invocation) {
  std::vector<std::string> inputs;
  for (const std::string& folder : folders) {
    for (const trace::TraceFile& file : trace::trace_files(folder)) inputs.push_back(file.path);
  }
  require_writable(given.paths, inputs);
  std::optional<double> tolerance;
  if (limits.tolerance) {
    if (limits.tolerance->ulps != 0 || limits.tolerance->absolute != 0) {
      refuse("--ulps and --absolute are not for traces; use --tolerance");
    }
    tolerance = limits.tolerance->relative;
  }
  const programs::Comparison comparison =
      programs::compare_folders({folders[0], folders[1]}, given.rules_with(tolerance));
  Result row = programs::row_of(comparison);
  const programs::TimedRuns runs = {programs::timed_runs_in(folders[0]),
                                    programs::timed_runs_in(folders[1])};
  programs::add_times(comparison, runs, row);
  programs::add_ratios(unpaired_ratio, limits.max_ratio, row);
  programs::note_quality_of_times(runs, row);
  if (limits.max_ratio && !row.ratio) {
    row.findings.push_back({FindingKind::too_few_timed_runs, Effect::doubt});
  }
  Record record = programs::record_of(comparison, std::move(row), commit, invocation.command);
  record.max_ratio = limits.max_ratio;
  if (given.explain)
    explain_programs(record,
                     {comparison.programs[0].executables, comparison.programs[1].executables});
  report::put_into_words(record);
  publish(to_table(record), {record}, given.paths);
  return exit_code(record, limits.strict);
}

}  // namespace parity::cli
