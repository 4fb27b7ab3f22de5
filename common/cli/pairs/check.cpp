#include <algorithm>
#include <iostream>
#include <utility>

#include "cli/pairs/commands.hpp"
#include "core/model/outcome.hpp"
#include "core/system/child.hpp"
#include "core/system/progress.hpp"
#include "core/system/watcher.hpp"
#include "pairs/measure/plan.hpp"
#include "pairs/measure/recorded.hpp"
#include "pairs/measure/saved_problem.hpp"
#include "parity/formats.hpp"
#include "parity/system.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {
namespace {

/// Runs a request, and writes whatever has finished however the run ends.
class WatchedRun {
 public:
  WatchedRun(const OutputPaths& paths, std::string command)
      : paths_(paths), command_(std::move(command)) {}

  Record run(const Catalogue& catalogue, Request request, Purpose purpose) {
    request.on_progress = [this](const Record& done, const Result& next, std::size_t rows) {
      const auto held = watcher_.hold();
      if (rows_ == 0) record_ = done;
      rows_ = rows;
      current_ = next;
      progress_.begin(
          concat('[', std::min(done.results.size() + 1, rows), '/', rows, "] ", next.title()));
    };
    request.on_row = [this](const Result& row) {
      const auto held = watcher_.hold();
      record_.results.push_back(row);
    };
    try {
      Record whole =
          purpose == Purpose::check ? check(catalogue, request) : compare(catalogue, request);
      const auto held = watcher_.hold();
      record_ = whole;
      finish();
      return whole;
    } catch (const BackendError& error) {
      const auto held = watcher_.hold();
      stop_short(error.what());
      throw;
    }
  }

 private:
  void finish() {
    if (std::exchange(finished_, true)) return;
    progress_.clear();
    record_.environment.command = command_;
    publish(to_table(record_), {record_}, paths_);
  }

  void stop_short(const std::string& why) {
    record_.incomplete = true;
    record_.notes.push_back(why);
    if (!record_.results.empty()) return finish();
    // With nothing to show, earlier results stay. But an earlier test report would show green.
    const std::string& junit = paths_.at("--junit");
    if (!junit.empty()) publish("", {record_}, {{"--junit", junit}});
  }

  void last_words(int signal) {
    stop_children();
    if (finished_) return;
    progress_.clear();
    std::string why = describe_signal(signal);
    if (is_crash(signal) && rows_ == 0) why += " while starting";
    if (is_crash(signal) && rows_ > 0) {
      const Finding crash = failure_in(current_, FindingKind::crash, why);
      why = report::sentence(crash);
      // Profiling comes back to rows that had finished.
      const auto same = [&](const Result& row) { return row.title() == current_.title(); };
      auto row = std::find_if(record_.results.begin(), record_.results.end(), same);
      if (row == record_.results.end()) row = record_.results.insert(row, current_);
      row->verdict = Verdict::failed;
      row->findings.push_back(crash);
      report::put_into_words(*row);
    }
    complain(why, Exit::backend_failed);
    stop_short(concat("The run ended after ", record_.results.size(), " of ", rows_,
                      " rows: ", describe_signal(signal)));
  }

  const OutputPaths& paths_;
  std::string command_;
  Record record_;
  Result current_;
  std::size_t rows_ = 0;
  bool finished_ = false;
  Progress progress_;
  Watcher watcher_{[this](int signal) { last_words(signal); }, [this] { progress_.tick(); }};
};

}  // namespace

Exit check_or_compare(const Catalogue& catalogue, Request request, Purpose purpose, bool strict,
                      const OutputPaths& paths, const std::string& command) {
  require_writable(paths, input_files(request.inputs));
  const Record record = WatchedRun(paths, command).run(catalogue, std::move(request), purpose);
  if (gate_is_blind(record)) {
    throw BackendError(
        "--max-ratio needs the times of two contestants, both on a GPU or both on the host, so "
        "nothing was gated");
  }
  return exit_code(record, strict);
}

Exit record_digests(const Catalogue& catalogue, Request request, const std::string& path) {
  if (catalogue.fast_math) refuse("a fast-maths build cannot record digests");
  require_distinct_files(input_files(request.inputs), {path});
  parity::require_writable(path);
  request.backends = {"cuda"};
  for (const Entry& entry : catalogue.entries()) request.names.push_back(entry.scenario.name);
  const Record record = check(catalogue, request);
  std::cout << to_table(record);
  const Exit exit = exit_code(record);
  if (exit == Exit::agreed) write_file(path, RecordedDigests::to_text(catalogue, record));
  return exit;
}

}  // namespace parity::cli
