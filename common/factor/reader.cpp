// Text files: the first number of each line, with # comments.
#include <algorithm>
#include <cctype>

#include "factor/contract.hpp"
#include "support/cell.hpp"
#include "support/text.hpp"

namespace parity::factor {
namespace {

constexpr int most_heading_lines = 2;  // a title and a header

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

std::string_view first_cell(std::string_view line) {
  std::string_view cell = line.substr(0, line.find_first_of(" :;\t"));
  // In "12,5;3" the comma is a decimal comma, and stays in its cell.
  const bool ends_at_separator = line.find_first_of(";\t") == cell.size();
  if (!ends_at_separator || kind_of_cell(cell) != CellKind::number) {
    cell = cell.substr(0, cell.find(','));
  }
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
    cell = cell.substr(1, cell.size() - 2);
  }
  return cell;
}

/// A title may hold digits. Below one, a line with digits is more likely a damaged number.
bool is_heading(std::string_view line, int headings_above) {
  const std::string_view cell = first_cell(line);
  if (headings_above >= most_heading_lines || kind_of_cell(cell) != CellKind::text) return false;
  if (headings_above == 0) return !is_digit(cell.front());
  return std::none_of(line.begin(), line.end(), is_digit);
}

/// Such as "41,003", which could be one number or two columns.
bool has_thousands_commas(std::string_view line) {
  const std::size_t first_comma = line.find(',');
  if (first_comma > 3) return false;
  for (std::size_t k = 0; k < line.size(); ++k) {
    const bool wants_comma = (line.size() - k) % 4 == 0;
    if (wants_comma ? line[k] != ',' : !is_digit(line[k])) return false;
  }
  return true;
}

}  // namespace

Array read_numbers(const std::string& path, std::vector<std::string>& notes) {
  const TextFile file(path);
  std::vector<std::uint64_t> numbers;
  int heading_lines = 0;
  bool heading_has_columns = false;
  for (std::size_t index = 0; index < file.lines().size(); ++index) {
    const std::string_view whole = file.lines()[index];
    const std::string_view line = trim(whole.substr(0, whole.find('#')));
    if (line.find_first_not_of(" ,;\t") == std::string_view::npos) continue;
    if (numbers.empty() && is_heading(line, heading_lines)) {
      ++heading_lines;
      heading_has_columns = line.find(',') != std::string_view::npos;
      notes.push_back(concat(file.place(index), ": skipped the heading ", excerpt(line)));
      continue;
    }
    if (!heading_has_columns && has_thousands_commas(line)) {
      refuse(file.place(index), ": ", excerpt(line),
             " could be one number or several columns; remove the commas, or add a header");
    }
    const std::string_view cell = first_cell(line);
    const std::optional<std::uint64_t> number = parse_unsigned(cell);
    if (!number) {
      refuse(file.place(index), ": ", excerpt(cell), " is not a whole number from 2 to 2^64 - 1");
    }
    if (*number < 2) refuse(file.place(index), ": ", *number, " has no smallest prime factor");
    numbers.push_back(*number);
  }
  if (numbers.empty()) refuse(path, ": no line starts with a number");
  return Array::from(numbers);
}

}  // namespace parity::factor
