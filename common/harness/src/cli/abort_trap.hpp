#pragma once

#include <csignal>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <utility>

#include "parity/error.hpp"

namespace parity::cli {

/// Kokkos answers a kernel fault by calling abort() on the thread that launched. While this
/// lives, `last_words` runs instead, and the program ends with exit code 4.
class AbortTrap {
 public:
  explicit AbortTrap(std::function<void()> last_words) {
    action() = std::move(last_words);
    previous_ = std::signal(SIGABRT, finish);
  }
  AbortTrap(const AbortTrap&) = delete;
  AbortTrap& operator=(const AbortTrap&) = delete;
  ~AbortTrap() { std::signal(SIGABRT, previous_); }

 private:
  static std::function<void()>& action() {
    static std::function<void()> last_words;
    return last_words;
  }
  static void finish(int /*signal*/) {
    try {
      action()();
    } catch (const std::exception& error) {
      std::cerr << "parity: " << error.what() << '\n';
    }
    std::_Exit(static_cast<int>(Exit::backend_failed));
  }

  void (*previous_)(int);
};

}  // namespace parity::cli
