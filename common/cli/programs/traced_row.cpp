#include "cli/programs/traced_row.hpp"

#include "core/model/environment.hpp"
#include "parity/statistics.hpp"
#include "parity/system.hpp"
#include "programs/blame/ranks.hpp"
#include "programs/trace/folder.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::cli {
namespace {

using programs::both_sides;
using programs::program_names;
using programs::Times;
using trace::Trace;

std::string command_of(const Trace& trace) {
  std::vector<std::string> words;
  std::istringstream all(trace.fact("command"));
  for (std::string word; std::getline(all, word, '\0');) words.push_back(shell_word(word));
  return join(words, " ");
}

std::string kind_of(const Trace& trace) {
  if (trace.facts.count("kokkos") == 0) return "CUDA";
  return trace.fact("gpu").empty() ? "Kokkos on the host" : "Kokkos on CUDA";
}

Trace read_rank(const std::vector<std::string>& paths, std::size_t rank) {
  Trace trace = trace::read_trace(paths[rank]);
  if (trace.rank != rank) refuse(paths[rank], " holds the trace of rank ", trace.rank);
  if (trace.ranks != 0 && trace.ranks != paths.size()) {
    refuse(paths[rank], " is from a run of ", report::count_of(trace.ranks, "rank"),
           ", but its folder has traces of ", paths.size());
  }
  return trace;
}

void require_used(const programs::Rules& rules, const programs::RankComparison& found) {
  constexpr std::size_t most_names = 40;
  std::vector<std::string> known;
  for (const ArrayHistory& array : found.arrays) {
    if (known.size() < most_names) known.push_back(join(array.names, "="));
  }
  const auto require = [&](const char* option, const std::string& rule) {
    if (found.rules_used.count(rule) > 0) return;
    refuse(option, ' ', rule, ": the programs have no such name; their arrays, as A=B, are ",
           join(known), found.arrays.size() > most_names ? " and more" : "");
  };
  for (const std::string& name : rules.ignored) require("--ignore", name);
  for (const Both<std::string>& names : rules.pairs) require("--pair", join(names, "="));
}

/// A whole run, so that its parts add up.
const Times& middle_run(const std::vector<Times>& runs) {
  std::vector<const Times*> order(runs.size());
  std::transform(runs.begin(), runs.end(), order.begin(), [](const Times& run) { return &run; });
  std::sort(order.begin(), order.end(),
            [](const Times* a, const Times* b) { return a->whole_ms < b->whole_ms; });
  return *order[(order.size() - 1) / 2];
}

}  // namespace

programs::Rules rules_of(const std::optional<double>& tolerance, const ProgramOptions& given) {
  programs::Rules rules{tolerance, given.ignored, {}};
  for (const std::string& text : given.pairs) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || text.size() == 1) {
      refuse("--pair ", text, ": expected A's name, '=' and B's name");
    }
    rules.pairs.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  return rules;
}

std::optional<Times> times_of_run(const std::string& folder, const std::string& run) {
  std::optional<Times> slowest;
  const std::vector<std::string> paths = trace::paths_of_run(folder, run);
  for (std::size_t rank = 0; rank < paths.size(); ++rank) {
    const Trace trace = read_rank(paths, rank);
    if (!trace.finished) return std::nullopt;
    Times times = programs::times_of(trace);
    if (times.whole_ms > (slowest ? slowest->whole_ms : 0)) slowest = std::move(times);
  }
  return slowest;
}

std::vector<double> whole_times(const std::vector<Times>& runs) {
  std::vector<double> times(runs.size());
  std::transform(runs.begin(), runs.end(), times.begin(),
                 [](const Times& run) { return run.whole_ms; });
  return times;
}

TracedRow::TracedRow() {
  row.name = "programs";
  row.variant = "traced";
  row.baseline = program_names[0];
  row.programs.emplace().contestants = {program_names[0], program_names[1]};
  for (const char* name : program_names) row.backends[name] = {};
  found.verdict = Verdict::failed;
}

TracedRow::TracedRow(const Both<std::string>& folders, const programs::Rules& rules) : TracedRow() {
  Both<std::vector<std::string>> values;
  Both<std::vector<std::string>> again;
  for (const int side : both_sides) {
    values[side] = trace::paths_of_run(folders[side], trace::values_run);
    again[side] = trace::paths_of_run(folders[side], trace::again_run);
    if (values[side].empty()) {
      refuse(folders[side], " has no rank-0.values, which a plain `parity trace` writes");
    }
    const std::vector<trace::TraceFile> files = trace::trace_files(folders[side]);
    if (std::none_of(files.begin(), files.end(),
                     [](const trace::TraceFile& file) { return file.second_process; })) {
      continue;
    }
    row.findings.push_back(
        {FindingKind::untraced,
         Effect::doubt,
         {{"program", program_names[side]}, {"what", "each process of a rank after its first"}}});
  }
  if (values[0].size() != values[1].size()) {
    refuse("A has traces of ", report::count_of(values[0].size(), "rank"), " and B of ",
           values[1].size(), "; both must run on the same number");
  }
  std::vector<programs::RankComparison> ranks;
  for (std::size_t rank = 0; rank < values[0].size(); ++rank) {
    const Both<Trace> traces = {read_rank(values[0], rank), read_rank(values[1], rank)};
    for (const int side : both_sides) describe(side, traces[side]);
    const auto second_run = [&](int side) -> std::optional<Trace> {
      if (rank >= again[side].size()) return std::nullopt;
      return read_rank(again[side], rank);
    };
    ranks.push_back(programs::compare_traces(traces[0], traces[1], second_run, rules));
  }
  row.programs->ranks = static_cast<int>(ranks.size());
  found = programs::merge_ranks(std::move(ranks));
  if (found.verdict == Verdict::failed) return;
  require_used(rules, found);
  for (const int side : both_sides) {
    if (!again[side].empty() || !found.first) continue;
    row.findings.push_back(
        {FindingKind::repeat_not_checked, Effect::note, {{"program", program_names[side]}}});
  }
}

void TracedRow::describe(int side, const Trace& trace) {
  const std::string name = program_names[side];
  if (trace.rank == 0) {
    row.programs->commands[side] = command_of(trace);
    row.programs->kinds[side] = kind_of(trace);
    row.backends[name].processor = trace.fact("gpu").empty() ? "host" : "gpu";
    executables[side] = trace.fact("executable");
    for (const auto& [key, value] : trace.facts) facts_[key] = value;
  }
  const auto add_once = [&](Finding finding) {
    const auto same = [&](const Finding& other) {
      return other.kind == finding.kind && other.names == finding.names;
    };
    if (std::any_of(row.findings.begin(), row.findings.end(), same)) return;
    if (trace.ranks != 1) finding.figures["rank"] = trace.rank;
    row.findings.push_back(finding);
  };
  std::map<std::string, double> untraced = trace.untraced;
  if (!trace.fact("failure").empty()) untraced["all after \"" + trace.fact("failure") + '"'] = 1;
  for (const auto& [what, count] : untraced) {
    add_once({FindingKind::untraced,
              Effect::doubt,
              {{"program", name}, {"what", what}},
              {{"count", count}}});
  }
  if (!trace.finished) {
    add_once({FindingKind::unfinished_trace,
              Effect::fault,
              {{"program", name}},
              {{"launches", trace.launches}}});
  }
  Times times = programs::times_of(trace);
  if (times.kernel_ms() >= times_under_tracing_[side].kernel_ms()) {
    times_under_tracing_[side] = std::move(times);
  }
}

void TracedRow::add_times(const TimedRuns& runs) {
  if (found.verdict == Verdict::failed) return;
  const bool clean = !runs[0].empty() && !runs[1].empty();
  Both<Times> times = times_under_tracing_;
  for (const int side : both_sides) {
    BackendResult& own = row.backends[program_names[side]];
    if (clean) {
      times[side] = middle_run(runs[side]);
      own.samples_ms = whole_times(runs[side]);
      own.median_ms = median(own.samples_ms);
      own.timer = "wall clock";
    }
    if (own.processor == "gpu") own.profile = times[side].profile;
  }
  row.programs->kernels = programs::rank_kernels(times, found.groups);
  if (clean) {
    row.programs->outside = programs::outside_kernels(times);
  } else {
    row.findings.push_back({FindingKind::times_under_tracing});
  }
}

void TracedRow::add_ratio(const Interval& ratio, const std::optional<double>& max_ratio) {
  BackendResult& own = row.backends[program_names[1]];
  row.ratio = own.ratio = ratio;
  // The speed of a wrong answer passes no gate.
  if (max_ratio && passes(found.verdict)) row.gate = own.gate = judge(ratio, *max_ratio);
}

Record TracedRow::finish(const std::string& commit, const std::optional<double>& max_ratio,
                         const Invocation& invocation) {
  const auto site_of = [](const std::optional<programs::Blame>& blame) {
    return blame ? std::optional(blame->site) : std::nullopt;
  };
  row.verdict = found.verdict;
  row.programs->divergence = {site_of(found.first), site_of(found.suspect),
                              site_of(found.first_nan)};
  row.programs->arrays = found.arrays;
  row.findings.insert(row.findings.end(), found.findings.begin(), found.findings.end());
  row.replay = invocation.command;
  report::put_into_words(row);

  Record record;
  Environment& environment = record.environment = describe_host(commit);
  // Parity's own build says nothing of the programs'.
  environment.compiler.clear();
  environment.cpu = facts_["cpu"];
  environment.gpu = facts_["gpu"];
  environment.compute_capability = facts_["compute capability"];
  environment.driver = facts_["driver"];
  environment.kokkos = facts_["kokkos"];
  environment.command = invocation.command;
  record.max_ratio = max_ratio;
  record.results = {row};
  return record;
}

}  // namespace parity::cli
