#include <iostream>

#include "cli/commands.hpp"
#include "cli/programs/commands.hpp"
#include "core/system/progress.hpp"
#include "core/system/watcher.hpp"
#include "explain/explain.hpp"
#include "parity/formats.hpp"
#include "programs/run/named_files.hpp"
#include "programs/run/session.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {
namespace {

struct ProgramsArguments {
  std::vector<std::string> commands;
  programs::RunSettings settings;
  programs::ProgramRequest request;
  ProgramOptions shared;
  std::optional<double> tolerance;
  bool strict = false;
  bool show_output = false;
};

class WatchedPrograms {
 public:
  WatchedPrograms(const ProgramsArguments& given, const std::string& commit,
                  const Invocation& invocation)
      : given_(given), commit_(commit), invocation_(invocation), runner_(given.settings) {}

  Exit run() {
    show_progress(true);
    programs::Outcome outcome = programs::compare_programs(runner_, given_.request);
    const Both<programs::Description>& described = outcome.comparison.programs;
    Record record = programs::record_of(outcome.comparison, std::move(outcome.row), commit_,
                                        invocation_.command);
    record.max_ratio = given_.request.max_ratio;
    report::put_into_words(record);
    show_progress(false);
    // A script may have started a program that its command does not name.
    for (const programs::Description& program : described)
      require_writable(given_.shared.paths, program.executables);
    if (given_.show_output)
      std::cerr << printable(runner_.first_outputs[0] + runner_.first_outputs[1]);
    tell(to_table(record), record, !given_.shared.explain);
    if (given_.shared.explain) {
      show_progress(true);
      explain_programs(record, {described[0].executables, described[1].executables},
                       &runner_.input(), runner_.quickest_seconds());
      report::put_into_words(record);
      show_progress(false);
      std::string causes;
      for (const std::string& cause : record.results[0].causes)
        causes += "Why: " + printable(cause) + '\n';
      tell('\n' + causes, record, true);
    }
    return exit_code(record, given_.strict);
  }

 private:
  /// What is written to a stream cannot be written again, and so waits for the last time.
  void tell(const std::string& text, const Record& record, bool is_last) {
    const auto held = watcher_.hold();
    OutputPaths paths = given_.shared.paths;
    bool is_piped = false;
    for (auto& [format, path] : paths) {
      is_piped = is_piped || path == "-";
      if (!is_last && (path == "-" || std::filesystem::is_other(path))) path.clear();
    }
    is_published_ = true;
    (is_piped ? std::cerr : std::cout) << text << std::flush;
    publish("", {record}, paths);
  }

  void show_progress(bool shows) {
    const auto held = watcher_.hold();
    shows ? progress_.begin("programs") : progress_.clear();
  }

  void last_words(int signal) {
    progress_.clear();
    stop_children();
    runner_.scratch().remove();
    complain(describe_signal(signal), Exit::backend_failed);
    // Earlier results stay, but an earlier test report would show green.
    const std::string& junit = given_.shared.paths.at("--junit");
    if (is_published_ || junit.empty()) return;
    Record record = programs::record_of({}, {}, commit_, invocation_.command);
    record.results.clear();
    record.incomplete = true;
    record.notes = {"The comparison was " + describe_signal(signal)};
    publish("", {record}, {{"--junit", junit}});
  }

  const ProgramsArguments& given_;
  const std::string& commit_;
  const Invocation& invocation_;
  programs::Runner runner_;
  bool is_published_ = false;
  Progress progress_;
  Watcher watcher_{[this](int signal) { last_words(signal); }, [this] { progress_.tick(); }};
};

}  // namespace

Action declare_programs(Options& options, const std::string& commit) {
  const auto given = std::make_shared<ProgramsArguments>();
  programs::ProgramRequest& request = given->request;
  programs::RunSettings& settings = given->settings;
  options.words("COMMAND", given->commands, 2, 2,
                "Two shell commands, each in quotes: the baseline A, then B");
  options.real(
      "--tolerance", 0, given->tolerance,
      "Each real may be off by this share of its array's largest (default: identical bits)");
  options.flag("--accept-rounding", request.accepts_rounding,
               "Pass programs that lockstep shows to differ by rounding alone");
  options.repeatable(
      "--any-order", given->shared.rules.any_order, "KERNEL",
      "In lockstep, put what this kernel of B's writes in A's order, if the values are the same");
  options.real("--max-ratio", 1e-3, request.max_ratio,
               "Exit 3 if B's time over A's is above this, over its whole interval");
  options.real("--max-seconds", 0, request.max_seconds,
               "Start no more timed runs after this long (default 10; a gate takes at least 8)");
  options.real("--timeout", 1e-3, settings.timeout,
               "Stop any run that takes more seconds than this");
  options.strict(given->strict);
  options.text("--dump", request.dump, "DIR",
               "For the blamed array, before and after, and its kernel's inputs, as .npy");
  options.text("--out", settings.out, "DIR", "Keep the traces and outputs, in DIR/A and DIR/B");
  options.flag("--show-output", given->show_output, "Print each program's output");
  options.real("--ahead-mib", 0, request.ahead_mib,
               "In lockstep, the most of A's older values that wait for B (default 1024)");
  declare_recording(options, settings.keep_mib, settings.thorough);
  given->shared.declare(options);
  return [given, commit](const Invocation& invocation) {
    given->settings.commands = {given->commands[0], given->commands[1]};
    given->request.explains = given->shared.explain;
    given->request.rules = given->shared.rules_with(given->tolerance);
    require_writable(given->shared.paths, programs::files_named_in(given->settings.commands));
    if (!given->request.dump.empty()) programs::make_folder(given->request.dump);
    return WatchedPrograms(*given, commit, invocation).run();
  };
}

}  // namespace parity::cli
