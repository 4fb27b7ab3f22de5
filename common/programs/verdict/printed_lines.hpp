// What a program prints, as lines of words and numbers.
#pragma once

#include <string>
#include <vector>

namespace parity::programs {

struct PrintedNumber {
  std::string text;
  double value = 0;
  bool is_whole = false;
  bool is_share = false;  ///< in per cent
  int digits = 0;         ///< significant ones
  double last_digit = 0;  ///< what one in that place is worth
  /// Whether the words beside it make it a time, a rate or a fact about the machine.
  bool describes_run = false;
  std::size_t words_before = 0;
};

struct PrintedLine {
  std::string text;
  std::vector<std::string> words;  ///< in lower case
  std::vector<PrintedNumber> numbers;
  /// Whether any of its words is about the run, or it has numbers in a row, as a table has.
  bool may_hold_times = false;
};

/// Leaves out empty lines, and those that hold any of `ignored`. Dates, times of day and versions
/// are no numbers.
std::vector<PrintedLine> printed_lines(const std::string& output,
                                       const std::vector<std::string>& ignored);

}  // namespace parity::programs
