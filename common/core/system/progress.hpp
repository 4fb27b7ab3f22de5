#pragma once

#include <unistd.h>

#include <iostream>
#include <string>

#include "core/system/activity.hpp"
#include "core/system/stopwatch.hpp"
#include "core/system/terminal.hpp"

namespace parity {

/// Says on standard error what is going on. A terminal gets one line, rewritten; a log gets a line
/// now and then, and only for a row that takes long.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void begin(const std::string& row) {
    if (row != row_) next_line_ms_ = clock_.milliseconds() + first_line_ms;
    row_ = row;
  }

  void tick() {
    if (row_.empty()) return;
    const auto [step, contestant] = current_activity();
    const std::string text =
        printable(one_line(concat(row_, ": ", step, contestant.empty() ? "" : " ", contestant)));
    if (on_terminal_) {
      std::cerr << erase_line << shortened(text, width) << std::flush;
    } else if (clock_.milliseconds() > next_line_ms_) {
      std::cerr << "parity: " << text << '\n';
      next_line_ms_ = clock_.milliseconds() + later_line_ms;
    }
  }

  void clear() {
    if (on_terminal_ && !row_.empty()) std::cerr << erase_line << std::flush;
    row_.clear();
  }

 private:
  static constexpr const char* erase_line = "\r\033[K";
  static constexpr std::size_t width = 78;
  static constexpr double first_line_ms = 3000;
  static constexpr double later_line_ms = 10'000;

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::string row_;
  Stopwatch clock_;
  double next_line_ms_ = 0;
};

}  // namespace parity
