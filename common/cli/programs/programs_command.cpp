// Runs two programs: for their values, to see that they repeat, for the elements, and for times.
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/programs/fetched_elements.hpp"
#include "core/system/progress.hpp"
#include "core/system/watcher.hpp"
#include "explain/explain.hpp"
#include "parity/formats.hpp"
#include "parity/statistics.hpp"
#include "parity/system.hpp"
#include "programs/run/process.hpp"
#include "programs/trace/folder.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {
namespace {

struct ProgramsArguments {
  std::vector<std::string> commands;
  ProgramOptions shared;
  std::optional<double> tolerance;
  std::optional<double> max_ratio;
  double max_seconds = 10;
  std::string out;
  std::string dump;
  bool strict = false;
  bool thorough = false;
  bool show_output = false;
};

class ScratchFolder {
 public:
  ScratchFolder() {
    const char* parent = std::getenv("TMPDIR");
    path_ = concat(parent != nullptr && *parent != '\0' ? parent : "/tmp", "/parity-XXXXXX");
    if (mkdtemp(path_.data()) == nullptr) {
      refuse("cannot make ", path_, ": ", std::strerror(errno), "; set TMPDIR");
    }
  }
  ~ScratchFolder() { remove(); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }
  void remove() const {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::string path_;
};

class ProgramRunner {
 public:
  explicit ProgramRunner(const ProgramsArguments& given)
      : given_(given), rules_(rules_of(given.tolerance, given.shared)) {
    const std::string root = given.out.empty() ? scratch_.path() : given.out;
    for (const int side : programs::both_sides) {
      folders_[side] = concat(root, '/', programs::program_names[side]);
      make_folder(folders_[side]);
    }
    if (!given.dump.empty()) make_folder(given.dump);
  }

  TracedRow run() {
    TracedRow traced = compare_values(given_.thorough);
    if (traced.found.uncertain && !thorough_ && failures_.empty()) traced = compare_values(true);
    if (traced.found.first || traced.found.first_nan) fetch_elements(traced);
    if (failures_.empty() && traced.found.verdict != Verdict::failed) time_in_turns(traced);
    std::vector<Finding>& findings = traced.row.findings;
    findings.insert(findings.begin(), failures_.begin(), failures_.end());
    if (!failures_.empty()) traced.found.verdict = Verdict::failed;
    traced.row.programs->commands = {given_.commands[0], given_.commands[1]};
    return traced;
  }

 private:
  /// Gives whether it left traces. A failure is remembered, with the program's last lines.
  bool run_program(int side, const Recording& recording, const std::string& step) {
    const std::string name = programs::program_names[side];
    const bool is_first = recording.run == trace::values_run && recording.dumps.empty();
    const std::string log = (is_first ? recording.folder : scratch_.path()) + "/output.txt";
    announce({step, name});
    const Ending ending = run_traced({"/bin/sh", "-c", given_.commands[side]}, recording, log);
    // After a signal, this waits for the watcher to end the process.
    const auto held = watcher_.hold();
    if (is_first && given_.show_output) show_output(log);
    bool traced = false;
    for (const trace::TraceFile& file : trace::trace_files(recording.folder)) {
      if (file.run != recording.run) continue;
      traced = true;
      if (ending.failed()) trace::mark_unfinished(file.path);
    }
    const bool told = std::any_of(failures_.begin(), failures_.end(), [&](const Finding& failure) {
      return failure.names.at("program") == name;
    });
    if (told || (traced && !ending.failed())) return traced;
    Finding& failure = failures_.emplace_back();
    failure.kind = ending.failed() ? FindingKind::program_failed : FindingKind::nothing_traced;
    failure.effect = Effect::fault;
    failure.names = {
        {"program", name}, {"command", given_.commands[side]}, {"output", last_lines(log)}};
    failure.figures = {{"code", ending.code}};
    if (ending.signal != 0) failure.figures["signal"] = ending.signal;
    return traced;
  }

  void show_output(const std::string& log) {
    progress_.clear();
    std::ifstream file(log);
    for (std::string line; std::getline(file, line);) std::cerr << printable(line) << '\n';
    progress_.begin("programs");
  }

  TracedRow compare_values(bool thorough) {
    thorough_ = thorough;
    {
      const auto held = watcher_.hold();
      progress_.begin("programs");
    }
    bool traced = true;
    for (const int side : programs::both_sides) {
      for (const trace::TraceFile& file : trace::trace_files(folders_[side])) {
        std::filesystem::remove(file.path);
      }
      traced =
          run_program(side, {folders_[side], trace::values_run, thorough}, "tracing") && traced;
    }
    if (!traced) return {};
    for (const int side : programs::both_sides) {
      if (!failures_.empty()) break;
      run_program(side, {folders_[side], trace::again_run, thorough}, "repeating");
    }
    announce({"comparing the traces", ""});
    return {folders_, rules_};
  }

  void fetch_elements(TracedRow& traced) {
    Both<std::string> folders;
    for (const int side : programs::both_sides) {
      folders[side] = concat(scratch_.path(), "/elements-", side);
      make_folder(folders[side]);
      const std::string dumps = dumps_wanted(traced.found, side);
      if (dumps.empty()) continue;
      run_program(side, {folders[side], trace::values_run, thorough_, dumps},
                  "fetching the elements of");
    }
    add_elements(traced, folders, given_.dump);
  }

  std::optional<Interval> ratio_of(const TimedRuns& runs, bool gated) const {
    if (gated) return sequential_ratio(whole_times(runs[1]), whole_times(runs[0]));
    if (runs[0].size() < rounds_for_interval) return std::nullopt;
    return paired_ratio(whole_times(runs[1]), whole_times(runs[0]));
  }

  void time_in_turns(TracedRow& traced) {
    constexpr int most_rounds = 40;
    const bool gated = given_.max_ratio && passes(traced.found.verdict);
    const Stopwatch clock;
    TimedRuns runs;
    for (int round = 0; round < most_rounds && (gated || given_.max_seconds > 0); ++round) {
      const std::string run = trace::times_run(round);
      // A B, B A, A B: neither always follows the other.
      for (const int side : {round % 2, 1 - round % 2}) {
        run_program(side, {folders_[side], run}, "timing");
        if (!failures_.empty()) return;
        const std::optional<programs::Times> times = times_of_run(folders_[side], run);
        if (!times) return traced.add_times({});
        runs[side].push_back(*times);
      }
      const std::optional<Interval> ratio = ratio_of(runs, gated);
      if (ratio) traced.add_ratio(*ratio, given_.max_ratio);
      const bool settled = ratio && traced.row.gate != Gate::inconclusive;
      if (settled || (clock.milliseconds() > 1000 * given_.max_seconds && (ratio || !gated))) break;
    }
    traced.add_times(runs);
  }

  /// The fewest whose range is a 95% interval of the median.
  static constexpr std::size_t rounds_for_interval = 6;

  const ProgramsArguments& given_;
  programs::Rules rules_;
  ScratchFolder scratch_;
  Both<std::string> folders_;
  std::vector<Finding> failures_;
  bool thorough_ = false;
  Progress progress_;
  Watcher watcher_{[this](int signal) {
                     progress_.clear();
                     signal_program(is_crash(signal) ? SIGTERM : signal);
                     scratch_.remove();
                     complain(describe_signal(signal), Exit::backend_failed);
                   },
                   [this] { progress_.tick(); }};
};

}  // namespace

Action declare_programs(Options& options, const std::string& commit) {
  const auto given = std::make_shared<ProgramsArguments>();
  options.words("COMMAND", given->commands, 2, 2,
                "Two shell commands, each in quotes: the baseline A, then B");
  options.real("--tolerance", 0, given->tolerance,
               "Arrays that end within this relative distance pass (default: identical bits)");
  options.real("--max-ratio", 1e-3, given->max_ratio,
               "Exit 3 if B's time over A's is above this, over its whole interval");
  options.real("--max-seconds", 0, given->max_seconds,
               "Start no more timed runs after this long (default 10; a gate takes at least 8)");
  options.strict(given->strict);
  options.text("--dump", given->dump, "DIR",
               "For both versions of the blamed array, before and after, as .npy");
  options.text("--out", given->out, "DIR", "Keep the traces and outputs, in DIR/A and DIR/B");
  options.flag("--show-output", given->show_output, "Print each program's output");
  options.flag("--thorough", given->thorough, "Look at every array after every launch");
  given->shared.declare(options);
  return [given, commit](const Invocation& invocation) {
    require_writable(given->shared.paths);
    TracedRow traced = ProgramRunner(*given).run();
    Record record = traced.finish(commit, given->max_ratio, invocation);
    if (given->shared.explain) explain_programs(record, traced.executables, true);
    report::put_into_words(record);
    publish(to_table(record), {record}, given->shared.paths);
    return exit_code(record, given->strict);
  };
}

}  // namespace parity::cli
