#include "programs/run/row.hpp"

#include "core/model/environment.hpp"
#include "parity/statistics.hpp"

namespace parity::programs {
namespace {

std::vector<const Times*> runs_where(const std::vector<Times>& runs, bool is_clocked) {
  std::vector<const Times*> found;
  for (const Times& run : runs) {
    if (run.is_clocked == is_clocked) found.push_back(&run);
  }
  return found;
}

/// One run, so that its parts add up.
const Times& middle_run(const std::vector<Times>& runs) {
  std::vector<const Times*> order = runs_where(runs, false);
  if (order.empty()) return runs.front();
  std::sort(order.begin(), order.end(),
            [](const Times* a, const Times* b) { return a->loop_ms < b->loop_ms; });
  return *order[(order.size() - 1) / 2];
}

/// From the runs that have the least of the tracer in them.
Samples samples_of(const std::vector<Times>& runs, double Times::*part) {
  Samples samples;
  for (const Times* run : runs_where(runs, !runs_where(runs, true).empty()))
    samples.push_back(run->*part);
  return samples;
}

std::optional<Site> site_of(const std::optional<Blame>& blame) {
  return blame ? std::optional(blame->site) : std::nullopt;
}

}  // namespace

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
  programs.launch_places = found.launch_places;
  if (comparison.verdict != Verdict::identical) programs.divergence.first = site_of(found.first);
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
      own.samples_ms = samples_of(runs[side], &Times::whole_ms);
      own.median_ms = median(own.samples_ms);
      own.timer = "wall clock";
    }
    if (own.processor == "gpu") own.profile = times[side].profile;
  }
  row.programs->kernels = rank_kernels(times, comparison.found.groups);
  row.programs->outside = clean ? outside_kernels(times) : std::vector<TimeShare>();
  row.programs->main_loop.reset();
  if (!clean || times[0].loop_ms <= 0 || times[1].loop_ms <= 0) return;
  const bool repeats = times[0].repeats || times[1].repeats;
  row.programs->main_loop = {
      repeats,
      repeats ? steps_of(row.programs->kernels) : 0,
      {samples_of(runs[0], &Times::loop_ms), samples_of(runs[1], &Times::loop_ms)},
      {}};
}

void add_ratios(const Ratio& ratio, const std::optional<double>& max_ratio, Result& row) {
  BackendResult& own = row.backends[program_names[1]];
  std::optional<MainLoop>& loop = row.programs->main_loop;
  row.ratio = own.ratio = own.samples_ms.empty()
                              ? std::nullopt
                              : ratio(own.samples_ms, row.backends[program_names[0]].samples_ms);
  if (loop) loop->ratio = ratio(loop->samples_ms[1], loop->samples_ms[0]);
  // The speed of a wrong answer passes no gate.
  if (!max_ratio || !row.ratio || !passes(row.verdict)) return;
  const Both<Gate> gates = {judge(*row.ratio, *max_ratio),
                            loop && loop->ratio ? judge(*loop->ratio, *max_ratio) : Gate::passed};
  row.gate = own.gate = gates[0] == Gate::failed || gates[1] == Gate::passed ? gates[0] : gates[1];
}

void note_quality_of_times(const TimedRuns& runs, Result& row) {
  if (row.verdict == Verdict::failed) return;
  if (runs[0].empty() || runs[1].empty())
    return row.findings.push_back({FindingKind::times_under_tracing});
  for (const int side : both_sides) {
    if (runs_where(runs[side], true).empty() || !row.programs->main_loop) continue;
    const double clean_ms = median(row.programs->main_loop->samples_ms[side]);
    const double percent = std::round(100 * (middle_run(runs[side]).loop_ms / clean_ms - 1));
    if (percent <= 0) continue;
    row.findings.push_back({FindingKind::profiler_adds,
                            Effect::note,
                            {{"program", program_names[side]}},
                            {{"percent", percent}}});
  }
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
