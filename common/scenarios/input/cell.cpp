#include "scenarios/input/cell.hpp"

#include <algorithm>

#include "scenarios/input/text.hpp"

namespace parity {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr auto nowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool made_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == nowhere;
}

std::string_view without_sign(std::string_view text) {
  return text.substr(starts_with(text, "-") || starts_with(text, "+") ? 1 : 0);
}

}  // namespace

CellKind kind_of_cell(std::string_view cell) {
  if (parse_real(cell) || parse_real(with_decimal_point(cell))) return CellKind::number;
  if (cell == "#N/A" || starts_with(cell, "Err:") ||
      (starts_with(cell, "#") && cell.find(' ') == nowhere &&
       (cell.back() == '!' || cell.back() == '?'))) {
    return CellKind::error;
  }
  if (std::none_of(cell.begin(), cell.end(), is_digit)) {
    const std::string word = lower_case(cell);
    const bool missing = made_of(word, "-?.#") || word == "na" || word == "n/a" || word == "null" ||
                         word == "none" || word == "missing";
    return missing ? CellKind::missing : CellKind::text;
  }
  const bool dotted_date =
      std::count(cell.begin(), cell.end(), '.') == 2 && cell.find(',') == nowhere;
  if (!dotted_date && made_of(without_sign(cell), "0123456789.,' ()%$€£¥\u2212\u00a0\u202f")) {
    return CellKind::number;
  }
  const bool time = is_digit(cell[0]) && made_of(cell, "0123456789.,-+/: TZtzUCAPMD");
  return time ? CellKind::time : CellKind::text;
}

CellCounts& CellCounts::add(std::string_view cell) {
  const CellKind kind = kind_of_cell(cell);
  numbers += kind == CellKind::number;
  times += kind == CellKind::time;
  words += kind == CellKind::text;
  errors += kind == CellKind::error;
  return *this;
}

std::string with_decimal_point(std::string_view cell) {
  std::string text(cell);
  const std::size_t comma = text.find(',');
  if (comma != nowhere && comma + 1 < text.size() && is_digit(text[comma + 1])) text[comma] = '.';
  return text;
}

bool could_group_thousands(std::string_view cell) {
  const std::string_view number = without_sign(cell);
  const std::size_t mark = number.find_first_not_of(digits);
  return mark >= 1 && mark <= 3 && number[0] != '0' && number.size() == mark + 4 &&
         made_of(number.substr(mark, 1), ".,") && made_of(number.substr(mark + 1), digits);
}

}  // namespace parity
