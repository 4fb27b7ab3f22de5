// The one way in which Parity starts another program.
#pragma once

#include <sys/types.h>

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace parity {

/// This process's standard input, for any number of children to read from its start. It is read
/// only as far as they ask, since it may never end. A terminal counts as empty.
class SharedInput {
 public:
  /// The part from `offset` on that has come so far. Nothing at the end.
  std::optional<std::string> read_from(std::size_t offset);

 private:
  std::mutex mutex_;
  std::string read_;
  bool has_ended_ = false;
};

struct ChildSetup {
  std::vector<std::string> words;
  // NOLINTBEGIN(readability-redundant-member-init): these may be left out.
  std::map<std::string, std::string> variables = {};
  std::string folder = {};
  // NOLINTEND(readability-redundant-member-init)
  SharedInput* input = nullptr;
  /// Whether it keeps this process's input, terminal and signals, and has its output passed on.
  bool in_foreground = false;
  std::size_t most_output = 16 << 20;
};

struct Ending {
  int code = 0;
  int signal = 0;
  bool timed_out = false;
  /// Its standard output, and then its standard error. Too much of either loses its middle.
  std::array<std::string, 2> output;
  bool output_is_cut = false;

  bool by_itself() const { return signal == 0 && !timed_out; }
};

class Child {
 public:
  /// Throws BackendError if it cannot be started.
  explicit Child(const ChildSetup& setup);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  bool has_ended();
  /// Stops it if it takes longer. Nothing that it started is left running, unless it is in the
  /// foreground.
  Ending wait(std::optional<double> seconds = std::nullopt);
  /// Ends it and all that it started: by asking, and then by force.
  void stop();

 private:
  void serve(int input, std::array<int, 2> outputs);
  bool take_output(int stream, int pipe);

  ChildSetup setup_;
  pid_t pid_ = 0;
  Ending ending_;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::thread server_;
};

/// Stops every child, and lets no other start.
void stop_children();
/// Sends a signal to the child in the foreground, if there is one. Safe in a signal handler.
void signal_foreground_child(int signal);

}  // namespace parity
