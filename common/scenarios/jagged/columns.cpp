#include "scenarios/jagged/columns.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "scenarios/jagged/times.hpp"

namespace parity::jagged {
namespace {

using Column = Columns::Column;
using Holds = Table::Holds;
using Names = std::initializer_list<std::string_view>;

bool name_has(const Table& table, std::size_t column, Names parts) {
  const std::string name = lower_case(table.name(column));
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

/// What trade files say of a tick, and never of the series that it belongs to.
bool describes_a_tick(const Table& table, std::size_t column) {
  return name_has(table, column,
                  {"size",  "vol",  "qty",  "quant", "amount", "shares",    "lots",
                   "trade", "side", "buy",  "sell",  "maker",  "direction", "cond",
                   "flag",  "open", "high", "low",   "close",  "price",     "bid",
                   "ask",   "time", "date", "seq",   "note",   "comment",   "order"});
}

/// Whether a column holds several labels, words or whole numbers, that recur more than by chance.
bool could_name_series(const Table& table, std::size_t column) {
  if (describes_a_tick(table, column) || table.holds(column) == Holds::row_names) return false;
  std::set<std::string_view> labels;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.text(row, column);
    if (kind_of_cell(cell) != CellKind::text && !parse_unsigned(cell)) return false;
    labels.insert(cell);
  }
  return labels.size() > 1 && labels.size() < std::min(table.rows(), table.rows() / 2 + 3) &&
         lower_case(*labels.begin()) != "false";
}

class ColumnChooser {
 public:
  ColumnChooser(const Table& table, const Parameters& parameters)
      : table_(table), parameters_(parameters) {}

  Columns choose(bool only_file) {
    columns_.time = named("time_column", {"time", "timestamp", "datetime", "date"});
    if (!one_series()) {
      columns_.series = named("series_column", {"series", "symbol", "ticker", "name"});
    }
    columns_.value = named("value_column", {"value", "price", "last", "close"});
    columns_.weight = named("weight_column", {"weight"});
    if (!columns_.time) find_time();
    if (columns_.time) join_date_and_clock();
    if (!columns_.time || (!columns_.value && spare().empty())) {
      refuse(table_.path(), ": needs a column of times and a column of values");
    }
    if (columns_.value) {
      find_series();
    } else {
      take_in_order(only_file);
    }
    return columns_;
  }

 private:
  bool one_series() const { return parameters_.text("series_column") == "none"; }

  Column named(const char* parameter, Names names) const {
    const std::string& chosen = parameters_.text(parameter);
    return chosen.empty() ? table_.find(names) : Column(table_.column(chosen));
  }

  /// Once the times are found, row numbers are of no use.
  Indices spare() const {
    const Indices used = columns_.used();
    Indices columns;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      if (columns_.time && table_.holds(column) == Holds::row_names && is_counter(column)) continue;
      if (std::count(used.begin(), used.end(), column) == 0) columns.push_back(column);
    }
    return columns;
  }
  bool is_counter(std::size_t column) const {
    return table_.rows() > 0 && parse_unsigned(table_.text(0, column));
  }
  bool is_clock(std::size_t column) const {
    return table_.rows() > 0 && starts_with_clock(table_.text(0, column));
  }

  /// The first spare column, unless that only numbers or labels the rows.
  void find_time() {
    const Indices columns = spare();
    if (columns.empty()) return;
    const std::size_t first = *(columns_.time = columns[0]);
    const std::string name = lower_case(table_.name(first));
    const bool is_id = name.size() >= 2 && name.substr(name.size() - 2) == "id";
    const bool is_index = table_.holds(first) == Holds::row_names && is_counter(first);
    if (!is_id && !is_index && table_.holds(first) != Holds::words) return;
    const auto later = std::find_if(columns.begin(), columns.end(), [&](std::size_t column) {
      return table_.holds(column) == Holds::times || name_has(table_, column, {"time", "date"});
    });
    if (later != columns.end()) {
      columns_.time = *later;
    } else if ((is_id || is_index) && columns.size() > (columns_.value ? 1 : 2)) {
      refuse(table_.path(), ": the times could be in ", table_.name(first), " or in ",
             table_.name(columns[1]), "; set time_column");
    }
  }

  bool is_day(std::size_t column) const {
    const std::string_view cell = table_.rows() > 0 ? table_.text(0, column) : "";
    return cell.find(':') == std::string_view::npos &&
           (parse_stamp(cell, DateOrder::day_first) || parse_stamp(cell, DateOrder::month_first));
  }

  void join_date_and_clock() {
    const std::size_t time = *columns_.time;
    if (is_day(time) && is_clock(time + 1)) columns_.clock = time + 1;
    if (!is_clock(time)) return;
    const std::size_t day = table_.find({"date"}).value_or(time == 0 ? 0 : time - 1);
    if (is_day(day)) std::tie(columns_.time, columns_.clock) = std::pair(day, time);
  }

  bool could_be_names(std::size_t column) const {
    return !columns_.series && !one_series() && table_.holds(column) != Holds::numbers &&
           !describes_a_tick(table_, column);
  }

  /// Beside named values, words before them name the series; other labels might.
  void find_series() {
    const Indices columns = spare();
    if (!columns.empty() && columns[0] < *columns_.value && could_be_names(columns[0])) {
      columns_.series = columns[0];
    }
    if (columns_.series || one_series() || !parameters_.text("value_column").empty()) return;
    for (const std::size_t column : columns) {
      if (!could_name_series(table_, column)) continue;
      refuse(table_.path(), ": ", table_.name(column), " is unaccounted for, and could tell series",
             " apart; --set series_column=", column + 1, " if it does, or series_column=none");
    }
  }

  void take_in_order(bool only_file) {
    Indices columns = spare();
    const auto take = [&](Column& column) {
      if (column || columns.empty()) return;
      column = columns.front();
      columns.erase(columns.begin());
    };
    const std::size_t most_numbers = columns_.weight ? 1 : 2;
    const bool words_follow = table_.holds(columns[0]) != Holds::numbers && columns.size() > 1;
    const bool codes_follow = columns.size() == most_numbers + 1 && is_counter(columns[0]);
    if (!one_series() && (words_follow || codes_follow)) take(columns_.series);
    // In a lone file, two numbers could be a series and a value, or a value and a weight.
    if (columns.size() > (only_file && !columns_.series ? 1 : most_numbers)) {
      refuse(table_.path(), ": cannot tell what ", table_.name(columns[0]), " and ",
             table_.name(columns[1]),
             " hold; set value_column, and series_column or weight_column if there is one");
    }
    take(columns_.value);
    take(columns_.weight);
  }

  const Table& table_;
  const Parameters& parameters_;
  Columns columns_;
};

}  // namespace

Indices Columns::used() const {
  Indices columns;
  for (const Column& column : {time, clock, series, value, weight}) {
    if (column) columns.push_back(*column);
  }
  return columns;
}

Columns choose_columns(const Table& table, const Parameters& parameters, bool only_file) {
  return ColumnChooser(table, parameters).choose(only_file);
}

}  // namespace parity::jagged
