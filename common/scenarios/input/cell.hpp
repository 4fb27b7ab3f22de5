// What the text of one cell of a table means.
#pragma once

#include <string>
#include <string_view>

namespace parity {

enum class CellKind {
  missing,  ///< empty, "NA", "-" and the like
  error,    ///< a spreadsheet's, such as "#DIV/0!"
  number,   ///< also one that will be refused, such as "$1,234.50"
  time,     ///< a date or a time of day, in any order
  text
};

CellKind kind_of_cell(std::string_view cell);

/// Counts cells by their kind.
struct CellCounts {
  std::size_t numbers = 0;
  std::size_t times = 0;
  std::size_t words = 0;
  std::size_t errors = 0;

  CellCounts& add(std::string_view cell);
  bool is_data() const { return numbers + times > 0 && words == 0; }
  bool is_names() const { return numbers + times == 0 && words > 0; }
};

/// `cell` with its decimal comma, if it has one, turned into a point.
std::string with_decimal_point(std::string_view cell);
/// Whether the mark in a number such as "1,234" or "1.234" could be a thousands separator.
bool could_group_thousands(std::string_view cell);

}  // namespace parity
