#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace parity {

/// Whether a signal comes from a fault in the process. Kokkos answers a kernel fault by aborting.
bool is_crash(int signal);
/// Such as "crashed with SIGFPE (an integer divided by zero)".
std::string describe_signal(int signal);

/// While one lives, a thread of its own answers crashes and requests to stop, since a signal
/// handler may not allocate or write files. It waits for `hold`, calls `last_words`, and ends the
/// process: with exit code 4 after a crash, and otherwise by the signal. A process has one at a
/// time.
class Watcher {
 public:
  /// `tick` is called a few times a second. Either may be empty.
  explicit Watcher(std::function<void(int signal)> last_words = {},
                   std::function<void()> tick = {});
  ~Watcher();
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  /// Keeps the watcher from acting, while files are written or what it reads is changed.
  [[nodiscard]] std::unique_lock<std::timed_mutex> hold() { return std::unique_lock(mutex_); }

 private:
  void watch();

  std::function<void(int)> last_words_;
  std::function<void()> tick_;
  std::timed_mutex mutex_;
  std::map<int, struct sigaction> previous_;
  std::vector<char> stack_;
  stack_t previous_stack_{};
  std::thread thread_;
};

}  // namespace parity
