// The one reader of delimited text, for every scenario. docs/input.md states its rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parity/parameters.hpp"
#include "scenarios/input/cell.hpp"
#include "scenarios/input/records.hpp"

namespace parity {

/// A scenario's own parameters, and those that settle how a table is read.
std::vector<Parameter> with_table_options(std::vector<Parameter> parameters);

/// The data rows of a CSV file. Every error is an InputError that names file, line and cause.
class Table {
 public:
  /// A column with some bad cells still holds numbers, so that no other stands in for it.
  enum class Holds { numbers, times, words, nothing, row_names };

  Table(TextFile file, const Parameters& options);

  const std::string& path() const { return file_.path(); }
  std::size_t rows() const { return rows_.size(); }
  std::size_t columns() const { return width_; }
  bool has_header() const { return header_.has_value(); }
  /// The header's name for a column, or "column 3".
  const std::string& name(std::size_t column) const { return names_.at(column); }
  Holds holds(std::size_t column) const { return holds_.at(column); }

  /// The column that a user names, in any letter case or by its number from 1.
  std::size_t column(std::string_view name_or_number) const;
  /// The first of `names` that the header has, in any letter case.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;

  std::string_view text(std::size_t row, std::size_t column) const {
    return records_.cell(rows_[row], column);
  }
  /// A cell that is not empty, with its decimal comma turned into a point.
  std::string decimal_text(std::size_t row, std::size_t column) const;
  /// A finite number.
  double number(std::size_t row, std::size_t column) const;
  /// "path:line" of a data row.
  std::string place(std::size_t row) const { return file_.place(records_.line(rows_[row])); }
  [[noreturn]] void refuse_cell(std::size_t row, std::size_t column, const std::string& why) const;

  /// The end of a note: the lines and columns that were not used, and whether a header was.
  std::string left_out(const Indices& used_columns) const;

 private:
  // These take records, of which the rows are some.
  std::string_view line(std::size_t record) const {
    return trim(file_.lines()[records_.line(record)]);
  }
  bool is_marked(std::size_t record) const;
  bool fits(std::size_t record) const;
  bool is_row(std::size_t record) const { return fits(record) && tally(record).is_data(); }
  CellCounts tally(std::size_t record, std::size_t shift = 0) const;
  bool counts_up(std::size_t record, bool from_zero) const;

  void measure();
  std::size_t find_header(const Parameters& options);
  std::size_t header_at_or_above(std::size_t record) const;
  void take_rows(std::size_t first, const std::string& comments);
  void refuse_doubtful_first_row(const Parameters& options) const;
  void name_columns();
  void find_decimal_mark(const std::string& option);

  TextFile file_;
  Records records_;
  std::size_t width_ = 1;
  Indices value_columns_;  ///< where the last row has numbers or times
  std::optional<std::size_t> header_;
  Indices rows_;
  Indices lines_left_out_;
  std::vector<std::string> names_;
  std::vector<Holds> holds_;
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
};

}  // namespace parity
