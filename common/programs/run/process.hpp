// Starts a user's program with the tracing library in it.
#pragma once

#include <string>
#include <vector>

namespace parity::cli {

/// What the library is asked to record.
struct Recording {
  std::string folder;
  std::string run;
  bool thorough = false;
  std::string dumps = {};  // NOLINT(readability-redundant-member-init): may be left out.
};

struct Ending {
  int code = 0;
  int signal = 0;

  bool failed() const { return code != 0 || signal != 0; }
};

/// Throws InputError unless it exists afterwards and can be written.
void make_folder(const std::string& path);

/// Waits for the program. With a `log`, both of its outputs go there and it has no input. Without,
/// it has this process's. Throws BackendError if it cannot be started.
Ending run_traced(const std::vector<std::string>& words, const Recording& recording,
                  const std::string& log = "");

/// Sends a signal to the program that is running, if one is. Safe in a signal handler.
void signal_program(int signal);

/// The end of a log: a few lines, of bounded length. A backtrace would push the cause out of
/// them, so it counts as one.
std::string last_lines(const std::string& log);

}  // namespace parity::cli
