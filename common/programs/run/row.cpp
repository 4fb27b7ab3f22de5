#include "programs/run/row.hpp"

#include "core/model/environment.hpp"
#include "parity/statistics.hpp"

namespace parity::programs {
namespace {

/// A whole run, so that its parts add up.
const Times& middle_run(const std::vector<Times>& runs) {
  std::vector<const Times*> order(runs.size());
  std::transform(runs.begin(), runs.end(), order.begin(), [](const Times& run) { return &run; });
  std::sort(order.begin(), order.end(),
            [](const Times* a, const Times* b) { return a->whole_ms < b->whole_ms; });
  return *order[(order.size() - 1) / 2];
}

std::optional<Site> site_of(const std::optional<Blame>& blame) {
  return blame ? std::optional(blame->site) : std::nullopt;
}

}  // namespace

std::vector<double> whole_times(const std::vector<Times>& runs) {
  std::vector<double> times(runs.size());
  std::transform(runs.begin(), runs.end(), times.begin(),
                 [](const Times& run) { return run.whole_ms; });
  return times;
}

Result row_of(const Comparison& comparison) {
  const ProcessComparison& found = comparison.found;
  Result row;
  row.name = "programs";
  row.variant = "traced";
  row.baseline = program_names[0];
  row.verdict = comparison.verdict;
  ProgramComparison& programs = row.programs.emplace();
  for (const int side : both_sides) {
    const Description& own = comparison.programs[side];
    programs.contestants[side] = program_names[side];
    programs.commands[side] = own.command;
    programs.kinds[side] = own.kind;
    row.backends[program_names[side]].processor = own.kind.empty() ? ""
                                                  : own.on_gpu     ? "gpu"
                                                                   : "host";
  }
  programs.ranks = comparison.ranks;
  programs.arrays = found.arrays;
  programs.divergence.first = site_of(found.first);
  programs.divergence.first_nan = site_of(found.first_nan);
  row.findings = comparison.failures;
  if (comparison.verdict != Verdict::failed) {
    programs.coverage = found.judgement.coverage;
    programs.divergence.furthest = found.judgement.furthest;
    row.findings = found.judgement.findings;
  }
  if (passes(row.verdict)) return row;
  programs.divergence.suspect = site_of(found.suspect);
  if (found.suspect) programs.divergence.culprits = {found.suspect->site};
  row.findings.insert(row.findings.end(), found.about_suspect.begin(), found.about_suspect.end());
  return row;
}

void add_times(const Comparison& comparison, const TimedRuns& runs, Result& row) {
  if (row.verdict == Verdict::failed) return;
  const bool clean = !runs[0].empty() && !runs[1].empty();
  Both<Times> times;
  for (const int side : both_sides) {
    BackendResult& own = row.backends[program_names[side]];
    times[side] = clean ? middle_run(runs[side]) : comparison.programs[side].times_under_tracing;
    if (clean) {
      own.samples_ms = whole_times(runs[side]);
      own.median_ms = median(own.samples_ms);
      own.timer = "wall clock";
    }
    if (own.processor == "gpu") own.profile = times[side].profile;
  }
  row.programs->kernels = rank_kernels(times, comparison.found.groups);
  if (clean) {
    row.programs->outside = outside_kernels(times);
  } else {
    row.findings.push_back({FindingKind::times_under_tracing});
  }
}

void add_ratio(const Interval& ratio, const std::optional<double>& max_ratio, Result& row) {
  BackendResult& own = row.backends[program_names[1]];
  row.ratio = own.ratio = ratio;
  // The speed of a wrong answer passes no gate.
  if (max_ratio && passes(row.verdict)) row.gate = own.gate = judge(ratio, *max_ratio);
}

Record record_of(const Comparison& comparison, Result row, const std::string& commit,
                 const std::string& command) {
  std::map<std::string, std::string> facts = comparison.programs[1].facts;
  facts.insert(comparison.programs[0].facts.begin(), comparison.programs[0].facts.end());
  Record record;
  Environment& environment = record.environment = describe_host(commit);
  // Parity's own build says nothing of the programs'.
  environment.compiler.clear();
  environment.cpu = facts["cpu"];
  environment.gpu = facts["gpu"];
  environment.compute_capability = facts["compute capability"];
  environment.driver = facts["driver"];
  environment.kokkos = facts["kokkos"];
  environment.command = row.replay = command;
  record.results = {std::move(row)};
  return record;
}

}  // namespace parity::programs
