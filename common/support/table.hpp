// The one reader of delimited text. It chooses the separator and the header for every scenario.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/records.hpp"

namespace parity {

/// The data rows of a CSV file, without its title, header and empty rows.
/// Every error is an InputError that names the file, the line and the cause.
class Table {
 public:
  explicit Table(const std::string& path);

  const std::string& path() const { return path_; }
  std::size_t rows() const { return records_.size() - first_row_; }
  std::size_t columns() const { return names_.size(); }
  bool has_header() const { return has_header_; }
  /// The header's name for a column, or "column 3".
  const std::string& name(std::size_t column) const { return names_.at(column); }

  /// The column that a user names, in any letter case or by its number from 1.
  std::size_t column(std::string_view name_or_number) const;
  /// The first of `names` that the header has, in any letter case.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;
  /// The columns that hold numbers. One with some empty or mistyped cells still counts, so that
  /// reading it fails instead of another column standing in. An unnamed first column under a header
  /// does not: it is the row index that pandas and R write.
  std::vector<std::size_t> numeric_columns() const;

  std::string_view text(std::size_t row, std::size_t column) const;
  /// A finite number.
  double number(std::size_t row, std::size_t column) const;
  /// Decimal seconds or an ISO 8601 date and time, exactly, as nanoseconds.
  std::int64_t nanoseconds(std::size_t row, std::size_t column) const;
  /// "path:line" of a data row.
  std::string place(std::size_t row) const;

 private:
  void refuse_ambiguous_layout() const;
  void find_decimal_mark();
  std::vector<std::size_t> columns_named(std::string_view wanted) const;
  /// A cell with a decimal comma turned into a point.
  std::string decimal_text(std::size_t row, std::size_t column) const;
  [[noreturn]] void refuse_cell(std::size_t row, std::size_t column, const std::string& why) const;

  std::string path_;
  Records records_;
  std::size_t first_row_ = 0;
  bool has_header_ = false;
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
  std::vector<std::string> names_;
};

}  // namespace parity
