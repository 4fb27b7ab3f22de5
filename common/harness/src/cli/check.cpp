#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cli/abort_trap.hpp"
#include "cli/commands.hpp"
#include "measure/recorded.hpp"
#include "parity/formats.hpp"
#include "parity/system.hpp"

namespace parity::cli {
namespace {

/// One line on a terminal, rewritten as rows finish.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(const std::string& text) const {
    constexpr std::size_t width = 78;
    if (on_terminal_) std::cerr << "\r\033[K" << text.substr(0, width) << std::flush;
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
};

/// A speed gate that had no pair to judge must not pass in silence.
bool gate_is_blind(const Record& record) {
  return record.max_ratio && std::none_of(record.results.begin(), record.results.end(),
                                          [](const Result& row) { return row.ratio; });
}

}  // namespace

Exit check_or_compare(const Catalogue& catalogue, Request request, Purpose purpose,
                      const OutputPaths& paths, const std::string& command) {
  require_writable(paths);
  const auto finish = [&](Record record) {
    record.environment.command = command;
    publish(to_table(record), {record}, paths);
  };

  Record record;
  {
    const ProgressLine progress;
    const Record* so_far = nullptr;
    Result current;
    request.on_progress = [&](const Record& done, const Result& next, std::size_t rows) {
      so_far = &done;
      current = next;
      progress.show(concat('[', done.results.size() + 1, '/', rows, "] ", next.title()));
    };
    const AbortTrap trap([&] {
      if (so_far == nullptr) throw BackendError("a back end aborted while starting");
      record = *so_far;
      current.verdict = Verdict::failed;
      current.faults.emplace_back("the back end aborted, and later rows did not run");
      record.results.push_back(current);
      finish(record);
    });
    record = purpose == Purpose::check ? check(catalogue, request) : compare(catalogue, request);
  }
  finish(record);
  const Exit exit = exit_code(record);
  if (exit == Exit::agreed && gate_is_blind(record)) {
    throw BackendError("--max-ratio needs both cuda and kokkos on a GPU, so nothing was gated");
  }
  return exit;
}

Exit record_digests(const Catalogue& catalogue, Request request, const std::string& path) {
  if (catalogue.fast_math) refuse("a fast-maths build cannot record digests");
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
