#include "core/system/watcher.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>

#include "core/system/terminal.hpp"

namespace parity {
namespace {

constexpr int tick_ms = 200;
// If a crash has left the heap locked, or a reader has stalled, last words never end.
constexpr unsigned most_seconds_of_last_words = 60;
constexpr int no_signal = 0;

int signal_pipe[2];

void send_to_watcher(int signal) {
  const auto byte = static_cast<char>(signal);
  if (write(signal_pipe[1], &byte, 1) != 1) _exit(static_cast<int>(Exit::backend_failed));
}

void on_signal(int signal) {
  alarm(most_seconds_of_last_words);
  send_to_watcher(signal);
  while (is_crash(signal)) pause();
}

}  // namespace

bool is_crash(int signal) {
  return signal != SIGINT && signal != SIGTERM && signal != SIGHUP && signal != SIGQUIT;
}

std::string describe_signal(int signal) {
  switch (signal) {
    case SIGINT: return "stopped by SIGINT";
    case SIGTERM: return "stopped by SIGTERM";
    case SIGHUP: return "stopped by SIGHUP";
    case SIGQUIT: return "stopped by SIGQUIT";
    case SIGABRT: return "the back end aborted";
    case SIGFPE: return "crashed with SIGFPE (such as an integer divided by zero)";
    case SIGSEGV: return "crashed with SIGSEGV (a bad address, or a full stack)";
    case SIGBUS: return "crashed with SIGBUS (a bad address)";
    default: return "crashed with SIGILL or SIGTRAP (an illegal instruction, or a trap)";
  }
}

Watcher::Watcher(std::function<void(int)> last_words, std::function<void()> tick)
    : last_words_(std::move(last_words)), tick_(std::move(tick)), stack_(1 << 16) {
  if (pipe2(signal_pipe, O_CLOEXEC) != 0) throw BackendError("cannot make a pipe for signals");
  const stack_t stack{stack_.data(), 0, stack_.size()};
  sigaltstack(&stack, &previous_stack_);
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  for (const int signal :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) {
    sigaction(signal, nullptr, &previous_[signal]);
    // A shell has its background jobs ignore Ctrl-C.
    if (previous_[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  thread_ = std::thread([this] { watch(); });
}

Watcher::~Watcher() {
  for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
  send_to_watcher(no_signal);
  thread_.join();
  sigaltstack(&previous_stack_, nullptr);
  close(signal_pipe[0]);
  close(signal_pipe[1]);
}

void Watcher::watch() {
  char signal = no_signal;
  pollfd waiting{signal_pipe[0], POLLIN, 0};
  while (poll(&waiting, 1, tick_ms) != 1 || read(signal_pipe[0], &signal, 1) != 1) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && tick_) tick_();
  }
  if (signal == no_signal) return;
  // A thread that crashed while it held the lock never gives it back.
  const std::unique_lock lock(
      mutex_, std::chrono::seconds(is_crash(signal) ? 1 : most_seconds_of_last_words));
  try {
    if (lock && last_words_) {
      last_words_(signal);
    } else if (is_crash(signal)) {
      complain(describe_signal(signal), Exit::backend_failed);
    }
  } catch (const std::exception& error) {
    complain(error.what(), Exit::backend_failed);
  }
  if (!is_crash(signal)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  std::_Exit(static_cast<int>(Exit::backend_failed));
}

}  // namespace parity
