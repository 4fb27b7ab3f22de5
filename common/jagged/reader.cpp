// Tables of time, series name, value and weight. A file without names is one series.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "jagged/contract.hpp"
#include "support/table.hpp"
#include "support/text.hpp"

namespace parity::jagged {
namespace {

using Column = std::optional<std::size_t>;

struct Columns {
  Column time;
  Column series;
  Column value;
  Column weight;
};

struct Series {
  std::vector<std::int64_t> time;
  std::vector<double> value;
  std::vector<double> weight;
};

/// The columns that the user or the header names.
Columns named_columns(const Table& table, const Parameters& parameters) {
  const auto named = [&](const char* parameter, std::initializer_list<std::string_view> names) {
    const std::string& chosen = parameters.text(parameter);
    return chosen.empty() ? table.find(names) : Column(table.column(chosen));
  };
  return {named("time_column", {"time", "timestamp", "datetime", "date"}),
          named("series_column", {"series", "symbol", "ticker", "name"}),
          named("value_column", {"value", "price", "last", "close"}),
          named("weight_column", {"weight"})};
}

/// Columns that nothing names are taken in the order time, series, value, weight.
Columns choose_columns(const Table& table, const Parameters& parameters, bool only_file) {
  Columns columns = named_columns(table, parameters);
  std::vector<std::size_t> spare(table.columns());
  std::iota(spare.begin(), spare.end(), 0);
  for (const Column& taken : {columns.time, columns.series, columns.value, columns.weight}) {
    spare.erase(std::remove(spare.begin(), spare.end(), taken), spare.end());
  }
  const auto take = [&](Column& column) {
    if (column || spare.empty()) return;
    column = spare.front();
    spare.erase(spare.begin());
  };

  take(columns.time);
  if (!columns.time || (!columns.value && spare.empty())) {
    refuse(table.path(), ": needs a column of times and a column of values");
  }
  const std::vector<std::size_t> numeric = table.numeric_columns();
  const bool text_follows =
      !spare.empty() && std::count(numeric.begin(), numeric.end(), spare.front()) == 0;
  if (columns.value) {
    if (text_follows && spare.front() < *columns.value) take(columns.series);
    return columns;
  }
  const std::size_t most_numbers = columns.weight ? 1 : 2;
  if ((text_follows && spare.size() > 1) || spare.size() == most_numbers + 1) take(columns.series);
  // In a lone file, two numbers could be a series and a value, or a value and a weight.
  if (spare.size() > (only_file && !columns.series ? 1 : most_numbers)) {
    refuse(table.path(), ": cannot tell what ", table.name(spare[0]), " and ", table.name(spare[1]),
           " hold; set value_column, and series_column or weight_column if there is one");
  }
  take(columns.value);
  take(columns.weight);
  return columns;
}

std::map<std::string, Series> read_series(const Table& table, const Columns& columns, bool log) {
  std::map<std::string, Series> by_name;
  if (!columns.series) by_name[table.path()];
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string name(columns.series ? table.text(row, *columns.series) : table.path());
    if (name.empty()) refuse(table.place(row), ": the series has no name");
    Series& series = by_name[name];

    const std::int64_t time = table.nanoseconds(row, *columns.time);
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

std::string describe_columns(const Table& table, const Columns& columns) {
  return concat(table.path(), ": read times from ", table.name(*columns.time),
                columns.series ? ", series from " + table.name(*columns.series) : "",
                ", values from ", table.name(*columns.value),
                columns.weight ? ", weights from " + table.name(*columns.weight) : "");
}

}  // namespace

void read(Problem& problem, const std::vector<std::string>& paths) {
  Series all;
  std::vector<std::int64_t> offset{0};
  for (const std::string& path : paths) {
    const Table table(path);
    const Columns columns = choose_columns(table, problem.parameters, paths.size() == 1);
    std::vector<std::string> names;
    for (const auto& [name, one] : read_series(table, columns, problem.parameters.flag("log"))) {
      all.time.insert(all.time.end(), one.time.begin(), one.time.end());
      all.value.insert(all.value.end(), one.value.begin(), one.value.end());
      all.weight.insert(all.weight.end(), one.weight.begin(), one.weight.end());
      offset.push_back(static_cast<std::int64_t>(all.time.size()));
      constexpr std::size_t most_names = 16;
      if (names.size() <= most_names) {
        names.push_back(names.size() < most_names ? excerpt(name) : "and the rest by name");
      }
    }
    problem.notes.push_back(describe_columns(table, columns) +
                            (columns.series ? "; the rows are " + join(names) : ""));
  }
  problem.inputs = {{"offset", Array::from(offset)},
                    {"time", Array::from(all.time)},
                    {"value", Array::from(all.value)},
                    {"weight", Array::from(all.weight)}};
}

}  // namespace parity::jagged
