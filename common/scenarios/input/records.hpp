// Splitting delimited text into cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenarios/input/text.hpp"

namespace parity {

/// The records of a file that are not blank, titles and header included. Cells are trimmed.
class Records {
 public:
  /// `wanted` is a separator's name such as "tab", or "auto" for whichever sets the most numbers
  /// apart. Throws InputError for an unclosed quote, or if the cells cannot fit in memory.
  Records(const TextFile& file, std::string_view wanted, bool decimal_commas);

  char separator() const { return separator_; }
  std::size_t size() const { return lines_.size(); }
  /// Where a record starts, as an index into the file's lines.
  std::size_t line(std::size_t record) const { return lines_[record]; }
  std::size_t width(std::size_t record) const { return firsts_[record + 1] - firsts_[record]; }
  /// The width without empty cells at the end.
  std::size_t filled_width(std::size_t record) const;
  /// Empty past the record's end.
  std::string_view cell(std::size_t record, std::size_t column) const;

 private:
  struct Parser;

  explicit Records(char separator) : separator_(separator) {}
  std::size_t count_numbers() const;

  char separator_ = ',';
  std::string text_;                    ///< every cell, end to end
  std::vector<std::size_t> starts_{0};  ///< of each cell in `text_`
  std::vector<std::size_t> firsts_{0};  ///< of each record in `starts_`
  std::vector<std::size_t> lines_;
};

}  // namespace parity
