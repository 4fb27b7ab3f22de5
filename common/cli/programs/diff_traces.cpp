#include "cli/commands.hpp"
#include "cli/programs/traced_row.hpp"
#include "core/timing/unpaired_ratio.hpp"
#include "explain/explain.hpp"
#include "parity/formats.hpp"
#include "programs/trace/folder.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {

void ProgramOptions::declare(Options& options) {
  options.repeatable("--ignore", ignored, "NAME", "Leave a traced array out of the verdict");
  options.repeatable("--pair", pairs, "A=B",
                     "Pair two traced arrays or kernels; with one name empty, unpair the other");
  options.flag("--explain", explain, "Say why traced results or times differ");
  options.formats(paths);
}

bool ProgramOptions::any_given() const {
  return !ignored.empty() || !pairs.empty() || explain ||
         std::any_of(paths.begin(), paths.end(),
                     [](const auto& output) { return !output.second.empty(); });
}

bool holds_traces(const std::string& path) { return !trace::trace_files(path).empty(); }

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
      refuse("traces hold no elements for --ulps or --absolute; use --tolerance");
    }
    tolerance = limits.tolerance->relative;
  }
  TracedRow traced({folders[0], folders[1]}, rules_of(tolerance, given));
  TimedRuns runs;
  for (const int side : programs::both_sides) {
    for (const trace::TraceFile& file : trace::trace_files(folders[side])) {
      if (file.rank != 0 || file.second_process || file.run.rfind("times", 0) != 0) continue;
      if (auto times = times_of_run(folders[side], file.run)) runs[side].push_back(*times);
    }
  }
  traced.add_times(runs);
  if (const auto ratio = unpaired_ratio(whole_times(runs[1]), whole_times(runs[0]))) {
    traced.add_ratio(*ratio, limits.max_ratio);
  } else if (limits.max_ratio) {
    traced.row.findings.push_back({FindingKind::too_few_timed_runs, Effect::doubt});
  }
  Record record = traced.finish(commit, limits.max_ratio, invocation);
  if (given.explain) explain_programs(record, traced.executables, false);
  report::put_into_words(record);
  publish(to_table(record), {record}, given.paths);
  return exit_code(record, limits.strict);
}

}  // namespace parity::cli
