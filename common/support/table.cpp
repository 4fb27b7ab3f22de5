#include "support/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "parity/error.hpp"
#include "parity/system.hpp"
#include "support/cell.hpp"

namespace parity {
namespace {

constexpr std::size_t sampled_records = 1000;

/// The commonest width, without the columns that trailing separators leave empty.
std::size_t table_width(const Records& records) {
  std::map<std::size_t, std::size_t> votes;
  std::size_t commonest = 0;
  for (std::size_t record = 0; record < records.size(); ++record) {
    const std::size_t width = records.width(record);
    const std::size_t count = ++votes[width];
    if (count >= votes[commonest]) commonest = width;
  }
  std::size_t filled = 1;
  for (std::size_t record = 0; record < records.size(); ++record) {
    if (records.width(record) == commonest) filled = std::max(filled, records.filled_width(record));
  }
  return filled;
}

bool has_width(const Records& records, std::size_t record, std::size_t width) {
  return records.width(record) >= width && records.filled_width(record) <= width;
}

struct Tally {
  std::size_t numbers = 0;
  std::size_t times = 0;
  std::size_t words = 0;

  void add(std::string_view cell) {
    const CellKind kind = kind_of_cell(cell);
    numbers += kind == CellKind::number;
    times += kind == CellKind::time;
    words += kind == CellKind::text;
  }
  std::size_t values() const { return numbers + times; }
};

/// The columns in which numbers and times outnumber words. A header has words there.
std::vector<std::size_t> value_columns(const Records& records, std::size_t width) {
  std::vector<Tally> tallies(width);
  // The later half of the records is clear of titles even in a short file.
  const std::size_t first = records.size() - std::min(sampled_records, (records.size() + 1) / 2);
  for (std::size_t record = first; record < records.size(); ++record) {
    if (!has_width(records, record, width)) continue;
    for (std::size_t i = 0; i < width; ++i) tallies[i].add(records.cell(record, i));
  }
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < width; ++i) {
    if (tallies[i].values() > 0 && tallies[i].values() >= tallies[i].words) columns.push_back(i);
  }
  return columns;
}

/// Whether the cells from `first_column` on are 0, 1, 2 and so on, as pandas names columns.
bool counts_from_zero(const Records& records, std::size_t record, std::size_t first_column) {
  const std::size_t width = records.filled_width(record);
  for (std::size_t column = first_column; column < width; ++column) {
    if (records.cell(record, column) != std::to_string(column - first_column)) return false;
  }
  return width > 1;
}

struct Layout {
  std::size_t first_row;
  bool has_header;
};

Layout find_layout(const Records& records, std::size_t width) {
  const std::vector<std::size_t> columns = value_columns(records, width);
  const auto tally = [&](std::size_t record) {
    Tally cells;
    for (const std::size_t column : columns) {
      if (column >= records.width(record)) break;
      cells.add(records.cell(record, column));
    }
    return cells;
  };
  const auto fits = [&](std::size_t record) { return has_width(records, record, width); };
  const auto is_data = [&](std::size_t record) {
    const Tally cells = tally(record);
    return cells.values() > 0 && cells.words == 0;
  };
  const auto is_names = [&](std::size_t record) {
    const Tally cells = tally(record);
    return cells.words > 0 && cells.values() == 0;
  };

  std::size_t first = 0;
  while (first < records.size() && !(fits(first) && is_data(first))) ++first;
  if (first == records.size()) return {1, true};
  if (records.cell(first, 0).empty() && counts_from_zero(records, first, 1)) {
    return {first + 1, true};
  }
  // Damaged rows stay in the table, to be refused by line instead of passing for a title.
  const auto is_damaged = [&](std::size_t record) {
    return fits(record) ? !is_names(record) : is_data(record);
  };
  while (first > 0 && is_damaged(first - 1)) --first;
  // A spreadsheet pads a title with separators to the table's width.
  return {first,
          first > 0 && fits(first - 1) && (width == 1 || records.filled_width(first - 1) > 1)};
}

}  // namespace

Table::Table(const std::string& path) : path_(path), records_(TextFile(path)) {
  if (records_.size() == 0) refuse(path, ": the file is empty");
  const std::size_t width = table_width(records_);
  require_host_memory(static_cast<double>(width) * 4 * sizeof(std::string), path);
  const Layout layout = find_layout(records_, width);
  first_row_ = layout.first_row;
  has_header_ = layout.has_header;

  for (std::size_t column = 0; column < width; ++column) {
    std::string_view name = has_header_ ? records_.cell(first_row_ - 1, column) : "";
    if (column == 0 && starts_with(name, "# ")) name = trim(name.substr(2));  // NumPy's savetxt
    names_.push_back(name.empty() ? "column " + std::to_string(column + 1) : printable(name));
  }
  refuse_ambiguous_layout();
  for (std::size_t row = 0; row < rows(); ++row) {
    if (!has_width(records_, first_row_ + row, width)) {
      refuse(place(row), ": this row has ", records_.width(first_row_ + row),
             " cells, but the table has ", width);
    }
  }
  find_decimal_mark();
}

void Table::refuse_ambiguous_layout() const {
  if (rows() == 0) return;
  const std::string last_label = lower_case(text(rows() - 1, 0));
  if (last_label == "total" || last_label == "totals" || last_label == "total:") {
    refuse(place(rows() - 1), ": the last row looks like a total, not data; remove it");
  }
  if (has_header_) return;

  const auto in_every_row = [&](const auto& holds) {
    std::size_t row = 0;
    while (row < rows() && holds(row)) ++row;
    return row == rows();
  };
  const auto holds_integers = [&](std::size_t row) {
    std::size_t column = 0;
    const std::size_t filled = records_.filled_width(first_row_ + row);
    while (column < filled && parse_integer(text(row, column))) ++column;
    return column == filled;
  };
  const auto joined = [&](std::size_t row) { return concat(text(row, 0), ',', text(row, 1)); };
  // "1,234.5" and "1.234,5" look like one number only under what may be its column's name.
  const auto could_be_one_number = [&](std::size_t row) {
    if (holds_integers(row)) return true;
    const std::string both = joined(row);
    return first_row_ > 0 && could_group_thousands(both.substr(0, both.find_last_of(".,")));
  };
  if (records_.separator() == ',' && columns() == 2 && in_every_row(could_be_one_number)) {
    refuse(place(0), ": ", excerpt(joined(0)),
           " could be two numbers or one; add a header that names two columns, or write numbers"
           " without commas");
  }
  if (counts_from_zero(records_, first_row_, 0) && !in_every_row(holds_integers)) {
    refuse(place(0), ": 0, 1, ... could be column names or data; write a header of words");
  }
  if (records_.separator() == ' ' && first_row_ > 0 &&
      !starts_with(records_.cell(first_row_ - 1, 0), "#")) {
    refuse(place(0),
           ": spaces could separate cells or lie within them, as the line above has a"
           " different number of words; separate the cells with commas");
  }
}

void Table::find_decimal_mark() {
  bool any_commas = false;
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t column = 0; column < columns(); ++column) {
      const std::string_view cell = text(row, column);
      const bool comma = cell.find(',') != std::string_view::npos;
      bool& seen = comma ? has_decimal_commas_ : has_decimal_points_;
      if (seen || (!comma && cell.find('.') == std::string_view::npos)) continue;
      if (!parse_real(with_decimal_point(cell))) continue;
      any_commas |= comma;
      seen = !could_group_thousands(cell);
    }
  }
  // Semicolons are what spreadsheets write where the comma is the decimal mark.
  if (any_commas && records_.separator() == ';' && !has_decimal_points_) has_decimal_commas_ = true;
}

std::vector<std::size_t> Table::columns_named(std::string_view wanted) const {
  const std::string lower = lower_case(printable(trim(wanted)));
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < columns(); ++column) {
    if (lower_case(names_[column]) == lower) found.push_back(column);
  }
  if (found.size() > 1) {
    refuse(path_, ':', records_.line(first_row_ - has_header_), ": columns ", found[0] + 1, " and ",
           found[1] + 1, " are both named ", excerpt(wanted), "; choose one by its number");
  }
  return found;
}

std::size_t Table::column(std::string_view name_or_number) const {
  if (const auto named = find({name_or_number})) return *named;
  const auto number = parse_unsigned(trim(name_or_number));
  if (number && *number >= 1 && *number <= columns()) return *number - 1;
  refuse(path_, ": there is no column ", excerpt(name_or_number), "; the columns are ",
         join(names_));
}

std::optional<std::size_t> Table::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const std::vector<std::size_t> found = columns_named(name);
    if (!found.empty()) return found.front();
  }
  return std::nullopt;
}

std::vector<std::size_t> Table::numeric_columns() const {
  const bool has_index = has_header_ && columns() > 1 && records_.cell(first_row_ - 1, 0).empty();
  std::vector<Tally> tallies(columns());
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t i = 0; i < columns(); ++i) tallies[i].add(text(row, i));
  }
  std::vector<std::size_t> numeric;
  for (std::size_t i = has_index ? 1 : 0; i < columns(); ++i) {
    const Tally& cells = tallies[i];
    if (cells.numbers > 0 && cells.numbers >= cells.times + cells.words) numeric.push_back(i);
  }
  return numeric;
}

std::string_view Table::text(std::size_t row, std::size_t column) const {
  return records_.cell(first_row_ + row, column);
}

std::string Table::decimal_text(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) refuse(place(row), ": ", name(column), " is empty");
  const bool mark_is_known = cell.find(',') == std::string_view::npos
                                 ? !has_decimal_commas_
                                 : has_decimal_commas_ && !has_decimal_points_;
  if (!mark_is_known && could_group_thousands(cell)) {
    refuse_cell(row, column,
                "whose mark could be a decimal mark or a thousands separator; use"
                " decimal points throughout, and no thousands separators");
  }
  return with_decimal_point(cell);
}

double Table::number(std::size_t row, std::size_t column) const {
  const auto value = parse_real(decimal_text(row, column));
  if (!value || !std::isfinite(*value)) refuse_cell(row, column, "which is not a finite number");
  return *value;
}

std::int64_t Table::nanoseconds(std::size_t row, std::size_t column) const {
  const auto time = parse_nanoseconds(decimal_text(row, column));
  if (!time) {
    refuse_cell(row, column,
                "but a time must be seconds or an ISO date such as 2024-01-31 09:30:00,"
                " in whole nanoseconds, from 1678 to 2261");
  }
  return *time;
}

std::string Table::place(std::size_t row) const {
  return concat(path_, ':', records_.line(first_row_ + row));
}

void Table::refuse_cell(std::size_t row, std::size_t column, const std::string& why) const {
  refuse(place(row), ": ", name(column), " is ", excerpt(text(row, column)), ", ", why);
}

}  // namespace parity
