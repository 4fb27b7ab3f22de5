// Text files: the first number of each line, with # comments; or one column of a table.
#include <algorithm>
#include <cctype>

#include "scenarios/factor/contract.hpp"
#include "scenarios/input/table.hpp"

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

std::string_view without_comment(std::string_view line) {
  return trim(line.substr(0, line.find('#')));
}

bool is_blank(std::string_view line) {
  return line.find_first_not_of(" ,;\t") == std::string_view::npos;
}

/// The start of a line, if it is a number with `mark` between thousands, such as "41,003".
std::string_view grouped_number(std::string_view line, char mark) {
  const auto digits_at = [&](std::size_t at) {
    return std::min(line.find_first_not_of("0123456789", at), line.size()) - at;
  };
  const std::size_t lead = digits_at(0);
  std::size_t end = lead;
  while (end < line.size() && line[end] == mark && digits_at(end + 1) == 3) end += 4;
  return line.substr(0, lead >= 1 && lead <= 3 && end > lead ? end : 0);
}

/// Whether "41 003" or "41,003" could be one number. In a file that is known to have columns, only
/// a leading zero says so.
bool could_be_grouped(std::string_view line, char mark, bool has_columns) {
  const std::string_view grouped = grouped_number(line, mark);
  if (grouped.empty()) return false;
  return grouped.find(std::string{mark, '0'}) != std::string_view::npos ||
         (!has_columns && grouped.size() == line.size());
}

/// Whether a line has numbers apart by spaces that cannot be thousands, or is "n factor".
bool shows_columns(std::string_view line) {
  const std::vector<std::string_view> words = split(without_comment(line), " ");
  const auto first = parse_unsigned(words.empty() ? "" : words[0]);
  const auto second = parse_unsigned(words.size() < 2 ? "" : words[1]);
  return first && second &&
         (words[0].size() > 3 || words[1].size() != 3 || (*second > 1 && *first % *second == 0));
}

/// pandas and R number their rows, and give that column no name.
bool is_numbered_list(const TextFile& file) {
  for (const std::string_view line : file.lines()) {
    if (is_blank(without_comment(line))) continue;
    const bool unnamed = line.find_first_of(",;\t") == 0 &&
                         (line[0] != '\t' || !parse_unsigned(first_cell(trim(line))).value_or(0));
    if (unnamed || starts_with(line, "\"\"") || line.find("Unnamed: ") < 2 ||
        (starts_with(line, "\"1\"") && line.size() > 3)) {
      return true;
    }
    if (parse_unsigned(first_cell(trim(line)))) break;
  }
  return false;
}

std::uint64_t number_in(std::string_view cell, const std::string& place) {
  const std::optional<std::uint64_t> number = parse_unsigned(cell);
  if (!number) refuse(place, ": ", excerpt(cell), " is not a whole number from 2 to 2^64 - 1");
  if (*number < 2) {
    refuse(place, ": ", *number, " has no smallest prime factor; if it is a row's number or a",
           " column's name, set column or header=yes");
  }
  return *number;
}

std::vector<std::uint64_t> read_column(TextFile file, Problem& problem) {
  const Table table(std::move(file), problem.parameters);
  const std::string& chosen = problem.parameters.text("column");
  std::size_t column = chosen.empty() ? 0 : table.column(chosen);
  while (chosen.empty() && table.holds(column) == Table::Holds::row_names) ++column;
  std::vector<std::uint64_t> numbers(table.rows());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    numbers[row] = number_in(table.text(row, column), table.place(row));
  }
  problem.notes.push_back(
      concat(table.path(), ": read ", table.name(column), table.left_out({column})));
  return numbers;
}

std::vector<std::uint64_t> read_lines(const TextFile& file, Problem& problem) {
  const bool spaced_columns = std::any_of(file.lines().begin(), file.lines().end(), shows_columns);
  std::vector<std::uint64_t> numbers;
  Indices left_out;
  int heading_lines = 0;
  bool comma_columns = false;
  std::size_t longer_lines = 0;
  for (std::size_t index = 0; index < file.lines().size(); ++index) {
    const std::string_view line = without_comment(file.lines()[index]);
    if (is_blank(line)) {
      if (!is_blank(file.lines()[index])) left_out.push_back(index);
    } else if (numbers.empty() && is_heading(line, heading_lines)) {
      ++heading_lines;
      comma_columns = line.find(',') != std::string_view::npos;
      left_out.push_back(index);
    } else if (could_be_grouped(line, ',', comma_columns) ||
               could_be_grouped(line, ' ', spaced_columns)) {
      refuse(file.place(index), ": ", excerpt(line), " could be one number or several columns;",
             " write one number without marks, or --set column=1 for columns");
    } else {
      numbers.push_back(number_in(first_cell(line), file.place(index)));
      longer_lines += split(line, " :,;\t").size() > 1;
    }
  }
  if (!left_out.empty() || longer_lines > 0) {
    problem.notes.push_back(concat(
        file.path(), ": read the first number of each line", file.left_out(left_out),
        longer_lines == 0 ? ""
                          : concat("; left out what follows it on ", longer_lines, " of them")));
  }
  return numbers;
}

}  // namespace

Array read_numbers(const std::string& path, Problem& problem) {
  TextFile file(path);
  const std::vector<Parameter> options = with_table_options({});
  const bool is_table = !problem.parameters.text("column").empty() || is_numbered_list(file) ||
                        std::any_of(options.begin(), options.end(), [&](const Parameter& option) {
                          return !problem.parameters.is_auto(option.name);
                        });
  const std::vector<std::uint64_t> numbers =
      is_table ? read_column(std::move(file), problem) : read_lines(file, problem);
  if (numbers.empty()) refuse(path, ": no line starts with a number");
  return Array::from(numbers);
}

}  // namespace parity::factor
