#include "programs/run/comparison.hpp"

#include "core/model/add_once.hpp"
#include "parity/system.hpp"
#include "programs/blame/ranks.hpp"
#include "programs/trace/channel.hpp"
#include "programs/trace/folder.hpp"
#include "programs/verdict/printed.hpp"
#include "programs/verdict/process.hpp"

namespace parity::programs {
namespace {

using trace::TraceFile;

/// The paths of one run: by rank, and then in the order in which its processes started.
using Paths = std::vector<std::vector<std::string>>;

Paths paths_of_run(const std::string& folder, const std::string& run) {
  Paths paths;
  for (const TraceFile& file : trace::files_of_run(folder, run)) {
    if (file.rank > paths.size()) refuse(folder, " has no ", trace::file_name(paths.size(), run));
    paths.resize(file.rank + 1);
    paths.back().push_back(file.path);
  }
  return paths;
}

bool only_starts_kokkos(const Trace& trace) {
  const auto is_programs = [](const trace::TracedKernel& kernel) {
    return kernel.is_launch() && !trace::sets_up_kokkos(kernel.symbol);
  };
  return !trace.kernels.empty() && trace.facts.count("failure") == 0 &&
         std::none_of(trace.kernels.begin(), trace.kernels.end(), is_programs);
}

/// A launcher or a script may load the library too, in a process that then does nothing. And a
/// program may start Kokkos only to run itself anew, as Google Benchmark does. Those are added to
/// `idle`, for `trace::idle_variable`.
std::vector<Trace> read_rank(const Paths& paths, std::size_t rank, std::string* idle = nullptr) {
  std::vector<Trace> processes;
  for (std::size_t process = 0; rank < paths.size() && process < paths[rank].size(); ++process) {
    const std::string& path = paths[rank][process];
    Trace trace = trace::read_trace(path);
    if (trace.rank != rank) refuse(path, " holds the trace of rank ", trace.rank);
    if (trace.ranks > paths.size()) {
      refuse(path, " is from a run of ", trace.ranks, " ranks, but its folder has traces of ",
             paths.size());
    }
    if (process + 1 < paths[rank].size() && only_starts_kokkos(trace)) {
      if (idle != nullptr) *idle += trace::idle_entry(rank, process + 1);
    } else if (trace.launches > 0 || !trace.finished || why_gpu_is_unseen(trace)) {
      processes.push_back(std::move(trace));
    }
  }
  return processes;
}

std::string command_of(const Trace& trace) {
  std::vector<std::string> words;
  std::istringstream all(trace.fact("command"));
  for (std::string word; std::getline(all, word, '\0');) words.push_back(shell_word(word));
  return join(words, " ");
}

/// What a run as a whole handed to the world.
struct Handed {
  std::optional<std::string> output;
  bool output_is_cut = false;
  std::optional<int> code;
};

/// The run for values comes first.
std::vector<Handed> endings_in(const std::string& folder) {
  std::map<std::pair<bool, std::string>, Handed> by_run;
  for (const TraceFile& file : trace::trace_files(folder)) {
    const std::map<std::string, std::string> facts = trace::read_facts(file.path);
    Handed& ending = by_run[{file.run != trace::values_run, file.run}];
    if (facts.count("output") > 0) ending.output = ending.output.value_or("") + facts.at("output");
    ending.output_is_cut = ending.output_is_cut || facts.count("output cut") > 0;
    if (facts.count("exit") == 0) continue;
    ending.code =
        std::max<int>(ending.code.value_or(0), std::strtol(facts.at("exit").c_str(), nullptr, 10));
  }
  std::vector<Handed> endings;
  endings.reserve(by_run.size());
  for (auto& [run, ending] : by_run) endings.push_back(std::move(ending));
  return endings;
}

void judge_exit_codes(const Both<std::vector<Handed>>& endings, Judgement& judgement) {
  const std::optional<int> own = endings[0].front().code;
  if (!own || !endings[1].front().code) return;
  for (const int side : {1, 0}) {
    for (const Handed& ending : endings[side]) {
      if (!ending.code || ending.code == own) continue;
      const bool is_first = &ending == &endings[1].front();
      judgement.count(&Coverage::exit_codes, Standing::differs);
      return judgement.remark({is_first ? FindingKind::exit_differs : FindingKind::exit_unsteady,
                               Effect::fault,
                               {{"program", program_names[side]}},
                               {{"a", *own}, {"b", *ending.code}}});
    }
  }
  judgement.count(&Coverage::exit_codes, Standing::same);
  if (*own != 0) judgement.remark({FindingKind::both_fail, Effect::note, {}, {{"code", *own}}});
}

class FolderComparer {
 public:
  FolderComparer(const Both<std::string>& folders, const Rules& rules, const Comparison* earlier)
      : folders_(folders), rules_(rules), earlier_(earlier) {}

  Comparison compare() {
    for (const int side : both_sides) find_runs(side);
    if (values_[0].size() != values_[1].size()) {
      refuse("A has traces of ", values_[0].size(), values_[0].size() == 1 ? " rank" : " ranks",
             " and B of ", values_[1].size(), "; both must run on the same number");
    }
    all_.ranks = static_cast<int>(values_[0].size());
    all_.plans.resize(all_.ranks);
    const Judgement endings = judge_endings();
    for (std::size_t rank = 0; rank < values_[0].size(); ++rank) {
      compare_rank(rank, endings.coverage.printed > 0);
    }
    for (const int side : both_sides) {
      if (all_.programs[side].kind.empty()) fail(FindingKind::nothing_traced, side, {});
    }
    if (!all_.failures.empty()) return std::move(all_);
    require_rules_used();
    Judgement& judgement = all_.found.judgement;
    const Coverage& seen = judgement.coverage;
    if (seen.arrays + seen.handovers == 0)
      judgement.remark({FindingKind::no_results, Effect::doubt});
    judgement.add(endings);
    all_.verdict = judgement.verdict();
    for (const int side : both_sides) {
      if (!again_[side].empty() || all_.verdict == Verdict::identical || rules_.snapped) continue;
      judgement.remark(
          {FindingKind::repeat_not_checked, Effect::note, {{"program", program_names[side]}}});
    }
    return std::move(all_);
  }

 private:
  void find_runs(int side) {
    const std::string& folder = folders_[side];
    for (const TraceFile& mark : trace::failure_marks(folder)) {
      refuse("the last `parity trace` into ", folder,
             " failed or is still running, so what is there is from an earlier run; "
             "trace again, or delete ",
             mark.path, " to compare that");
    }
    values_[side] = paths_of_run(folder, trace::values_run);
    again_[side] = paths_of_run(folder, trace::again_run);
    check_[side] = paths_of_run(folder, trace::check_run);
    if (values_[side].empty())
      refuse(folder, " has no rank-0.values, which a plain `parity trace` writes");
  }

  Judgement judge_endings() {
    const Both<std::vector<Handed>> endings = {endings_in(folders_[0]), endings_in(folders_[1])};
    Printouts printouts;
    printouts.from_several_ranks = all_.ranks > 1;
    if (earlier_ != nullptr) printouts.earlier_runs_of_a = earlier_->programs[0].outputs;
    Judgement judgement;
    for (const int side : both_sides) {
      for (const Handed& ending : endings[side]) {
        if (ending.output && endings[side].front().output)
          printouts.runs[side].push_back(*ending.output);
      }
      all_.programs[side].outputs = printouts.runs[side];
      if (!endings[side].front().output_is_cut || !rules_.only.empty()) continue;
      judgement.remark(
          {FindingKind::untraced,
           Effect::doubt,
           {{"program", program_names[side]}, {"what", "more than 16 MiB of output"}}});
    }
    judgement.add(judge_printed(
        printouts, rules_, earlier_ != nullptr ? earlier_->found.judgement.digits : double_digits));
    judge_exit_codes(endings, judgement);
    return judgement;
  }

  void fail(FindingKind kind, int side, std::map<std::string, std::string> names,
            std::map<std::string, double> figures = {}) {
    names["program"] = program_names[side];
    const auto is_told = [&](const Finding& told) {
      return told.kind == kind && told.names == names;
    };
    if (std::any_of(all_.failures.begin(), all_.failures.end(), is_told)) return;
    all_.failures.push_back({kind, Effect::fault, std::move(names), std::move(figures)});
  }

  void describe(int side, const std::vector<Trace>& processes) {
    Description& own = all_.programs[side];
    Times times;
    for (const Trace& trace : processes) {
      if (own.kind.empty() || (trace.on_gpu() && !own.on_gpu)) {
        own.command = command_of(trace);
        own.kind = trace.facts.count("kokkos") == 0 ? "CUDA"
                   : trace.on_gpu()                 ? "Kokkos on CUDA"
                                                    : "Kokkos on the host";
        own.on_gpu = trace.on_gpu();
        own.facts = trace.facts;
      }
      add_once(own.executables, trace.fact("executable"));
      own.may_race = own.may_race || !possible_races(trace).empty();
      times.add(times_of(trace));
      if (const auto cause = why_gpu_is_unseen(trace)) {
        fail(FindingKind::gpu_not_traced, side, {{"cause", *cause}});
      } else if (!trace.finished) {
        fail(FindingKind::unfinished_trace, side, {{"cause", trace.fact("failure")}},
             {{"launches", trace.launches}});
      }
    }
    if (times.kernel_ms() >= own.times_under_tracing.kernel_ms())
      own.times_under_tracing = std::move(times);
  }

  void compare_rank(std::size_t rank, bool has_printed_results) {
    Both<std::vector<Trace>> values;
    Both<std::vector<Trace>> again;
    Both<std::vector<Trace>> check;
    for (const int side : both_sides) {
      values[side] = read_rank(values_[side], rank, &all_.programs[side].idle_processes);
      again[side] = read_rank(again_[side], rank);
      check[side] = read_rank(check_[side], rank);
      describe(side, values[side]);
    }
    if (values[0].size() != values[1].size()) {
      all_.found.judgement.remark({FindingKind::process_counts,
                                   Effect::doubt,
                                   {},
                                   {{"a", values[0].size()}, {"b", values[1].size()}}});
    }
    for (std::size_t process = 0; process < std::min(values[0].size(), values[1].size());
         ++process) {
      Both<OwnRuns> own_runs;
      for (const int side : both_sides) {
        if (process < again[side].size()) own_runs[side].again = std::move(again[side][process]);
        if (process < check[side].size()) own_runs[side].check = std::move(check[side][process]);
      }
      ProcessComparison found =
          compare_traces({std::move(values[0][process]), std::move(values[1][process])}, own_runs,
                         rules_, has_printed_results);
      for (std::optional<Blame>* blame : {&found.first, &found.suspect, &found.first_nan}) {
        if (*blame) (*blame)->process = process;
      }
      for (Finding& finding : found.judgement.findings) {
        if (all_.ranks > 1) finding.figures["rank"] = static_cast<double>(rank);
      }
      all_.plans[rank].push_back(std::move(found.plan));
      merge_into(all_.found, std::move(found));
    }
  }

  void require_rules_used() const {
    constexpr std::size_t most_names = 40;
    std::vector<std::string> known;
    for (const ArrayHistory& array : all_.found.arrays) {
      if (known.size() < most_names) known.push_back(join(array.names, "="));
    }
    const auto require = [&](const char* option, const std::string& rule) {
      if (all_.found.rules_used.count(rule) > 0 || rules_.snapped) return;
      refuse(option, ' ', rule, ": the programs have no such name; their arrays, as A=B, are ",
             join(known), all_.found.arrays.size() > most_names ? " and more" : "");
    };
    for (const std::string& name : rules_.ignored) require("--ignore", name);
    for (const std::string& name : rules_.only) require("--only", name);
    for (const Both<std::string>& names : rules_.pairs) require("--pair", join(names, "="));
    const std::set<std::string>& kernels = all_.found.kernels_of_b;
    for (const std::string& name : rules_.any_order) {
      if (kernels.count(name) > 0 || rules_.snapped) continue;
      refuse("--any-order ", name, ": B has no such kernel; it has ",
             join(std::vector(kernels.begin(), kernels.end())));
    }
  }

  const Both<std::string>& folders_;
  const Rules& rules_;
  const Comparison* earlier_;
  Both<Paths> values_;
  Both<Paths> again_;
  Both<Paths> check_;
  Comparison all_;
};

}  // namespace

Comparison compare_folders(const Both<std::string>& folders, const Rules& rules,
                           const Comparison* earlier) {
  return FolderComparer(folders, rules, earlier).compare();
}

std::vector<Trace> traces_of_rank(const std::string& folder, std::size_t rank) {
  return read_rank(paths_of_run(folder, trace::values_run), rank);
}

std::optional<Times> times_of_run(const std::string& folder, const std::string& run) {
  std::optional<Times> slowest;
  const Paths paths = paths_of_run(folder, run);
  for (std::size_t rank = 0; rank < paths.size(); ++rank) {
    Times times;
    for (const std::string& path : paths[rank]) {
      const Trace trace = trace::read_trace(path);
      if (&path != &paths[rank].back() && only_starts_kokkos(trace)) continue;
      if (!trace.finished) return std::nullopt;
      times.add(times_of(trace));
    }
    if (times.whole_ms > (slowest ? slowest->whole_ms : 0)) slowest = std::move(times);
  }
  return slowest;
}

std::string loops_of_run(const std::string& folder, const std::string& run) {
  std::string loops;
  for (const std::vector<std::string>& processes : paths_of_run(folder, run)) {
    if (processes.size() != 1) return "";
    loops += join(times_of(trace::read_trace(processes[0])).loop_launches, " ") + ' ';
  }
  return loops;
}

std::vector<Times> timed_runs_in(const std::string& folder) {
  std::set<std::string> names;
  for (const TraceFile& file : trace::trace_files(folder)) {
    if (trace::is_times_run(file.run)) names.insert(file.run);
  }
  std::vector<Times> runs;
  for (const std::string& name : names) {
    if (std::optional<Times> times = times_of_run(folder, name)) runs.push_back(std::move(*times));
  }
  return runs;
}

}  // namespace parity::programs
