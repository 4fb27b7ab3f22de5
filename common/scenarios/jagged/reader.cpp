// Tables of time, series name, value and weight. A file without names is one series.
#include <algorithm>
#include <cmath>

#include "scenarios/jagged/columns.hpp"
#include "scenarios/jagged/contract.hpp"
#include "scenarios/jagged/times.hpp"

namespace parity::jagged {
namespace {

struct Series {
  std::vector<std::int64_t> time;
  std::vector<double> value;
  std::vector<double> weight;
};

struct Unit {
  const char* symbol;
  const char* name;
  int digits;  ///< of the nanoseconds in one
};
constexpr Unit units[] = {{"s", "seconds", 9},
                          {"ms", "milliseconds", 6},
                          {"us", "microseconds", 3},
                          {"ns", "nanoseconds", 0}};

/// Reads a column of times, all in the one way that the user or its first cell shows.
class TimeReader {
 public:
  TimeReader(const Table& table, const Columns& columns, const Parameters& parameters)
      : table_(table), column_(*columns.time), clock_(columns.clock) {
    const std::string& order = parameters.text("date_order");
    if (order != "auto") order_ = order == "dmy" ? DateOrder::day_first : DateOrder::month_first;
    if (table.rows() == 0 || clock_) return;
    const std::optional<double> first = parse_real(table.decimal_text(0, column_));
    if (!first || (parameters.is_auto("time_unit") && holds_compact_dates())) return;
    for (const Unit& unit : units) {
      if (parameters.is_auto("time_unit") ? could_count(*first, unit)
                                          : parameters.text("time_unit") == unit.symbol) {
        unit_ = &unit;
      }
    }
    if (unit_ == nullptr) {
      table.refuse_cell(0, column_, "whose unit is not clear; --set time_unit=s, ms, us or ns");
    }
  }

  const char* form() const { return unit_ == nullptr ? "dates or times of day" : unit_->name; }

  std::int64_t at(std::size_t row) const {
    if (unit_ != nullptr) {
      const auto time = parse_count(table_.decimal_text(row, column_), unit_->digits);
      if (time) return *time;
      table_.refuse_cell(row, column_,
                         concat("which as ", unit_->name, " is not a whole number of nanoseconds",
                                " from 1678 to 2261; for another unit, set time_unit"));
    }
    std::string text(table_.text(row, column_));
    if (clock_) (text += ' ') += table_.text(row, *clock_);
    if (const auto time = parse_stamp(text, order_)) return *time;
    const bool needs_order =
        parse_stamp(text, DateOrder::day_first) || parse_stamp(text, DateOrder::month_first);
    refuse(table_.place(row), ": ", table_.name(column_), " is ", excerpt(text),
           needs_order
               ? ", so the order of day and month must be given: --set date_order=dmy or mdy"
               : ", but a time must be a number, or a date such as 2024-01-31 09:30:00, in"
                 " whole nanoseconds, from 1678 to 2261");
  }

 private:
  /// Seconds can be any that fit. A finer unit shows only in a time from 1989 to 2261.
  static bool could_count(double count, const Unit& unit) {
    const double nanoseconds = count * std::pow(10.0, unit.digits);
    return std::abs(nanoseconds) < 0x1p63 && (unit.digits == 9 || nanoseconds >= 6e17);
  }

  /// Such as 20240301 or 20240301093000. Times since 1970 have other lengths, or are no dates.
  bool holds_compact_dates() const {
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      const std::string_view cell = table_.text(row, column_);
      const std::size_t length = std::min(cell.find('.'), cell.size());
      if (length == 16 || length == 19 || !parse_stamp(cell, DateOrder::unknown)) return false;
    }
    return true;
  }

  const Table& table_;
  std::size_t column_;
  Columns::Column clock_;
  DateOrder order_ = DateOrder::unknown;
  const Unit* unit_ = nullptr;  ///< none for dates
};

std::map<std::string, Series> read_series(const Table& table, const Columns& columns,
                                          const TimeReader& times, bool log) {
  std::map<std::string, Series> by_name;
  if (!columns.series) by_name[table.path()];
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string name(columns.series ? table.text(row, *columns.series) : table.path());
    if (name.empty()) refuse(table.place(row), ": the series has no name");
    Series& series = by_name[name];

    const std::int64_t time = times.at(row);
    if (!series.time.empty() && time < series.time.back()) {
      refuse(table.place(row), ": time ", excerpt(table.text(row, *columns.time)),
             " is earlier than the one before it in its series; times may not decrease");
    }
    const double value = table.number(row, *columns.value);
    if (log && value <= 0) refuse(table.place(row), ": log=true needs values above 0, not ", value);
    series.time.push_back(time);
    series.value.push_back(log ? std::log(value) : value);
    series.weight.push_back(columns.weight ? table.number(row, *columns.weight) : 1);
  }
  return by_name;
}

std::string describe_columns(const Table& table, const Columns& columns, const TimeReader& times) {
  return concat(table.path(), ": read times from ", table.name(*columns.time),
                columns.clock ? " and " + table.name(*columns.clock) : "",
                columns.series ? ", series from " + table.name(*columns.series) : "",
                ", values from ", table.name(*columns.value),
                columns.weight ? ", weights from " + table.name(*columns.weight) : "",
                "; the times are ", times.form(), table.left_out(columns.used()));
}

}  // namespace

void read(Problem& problem, const std::vector<std::string>& paths) {
  Series all;
  std::vector<std::int64_t> offset{0};
  for (const std::string& path : paths) {
    const Table table(TextFile{path}, problem.parameters);
    const Columns columns = choose_columns(table, problem.parameters, paths.size() == 1);
    const TimeReader times(table, columns, problem.parameters);
    std::vector<std::string> names;
    for (const auto& [name, one] :
         read_series(table, columns, times, problem.parameters.flag("log"))) {
      all.time.insert(all.time.end(), one.time.begin(), one.time.end());
      all.value.insert(all.value.end(), one.value.begin(), one.value.end());
      all.weight.insert(all.weight.end(), one.weight.begin(), one.weight.end());
      offset.push_back(static_cast<std::int64_t>(all.time.size()));
      names.push_back(excerpt(name));
    }
    problem.notes.push_back(describe_columns(table, columns, times) +
                            (columns.series ? "; the rows are " + first_few(names) : ""));
  }
  problem.inputs = {{"offset", Array::from(offset)},
                    {"time", Array::from(all.time)},
                    {"value", Array::from(all.value)},
                    {"weight", Array::from(all.weight)}};
}

}  // namespace parity::jagged
