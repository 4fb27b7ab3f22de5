#include <algorithm>

#include "scenarios/fcm/contract.hpp"
#include "scenarios/input/numbers.hpp"
#include "scenarios/input/table.hpp"
#include "scenarios/input/text.hpp"

namespace parity::fcm {
namespace {

/// Appends the columns that one item of `columns` stands for: a name, a number or a range.
void add_columns(const Table& table, std::string_view item, std::vector<std::size_t>& columns) {
  const std::size_t dash = item.find('-');
  const auto from = parse_unsigned(trim(item.substr(0, dash)));
  const auto to = parse_unsigned(dash == std::string_view::npos ? "" : trim(item.substr(dash + 1)));
  if (table.find({item}) || !from || !to) {
    columns.push_back(table.column(item));
    return;
  }
  if (*from > *to) {
    refuse("columns: the range ", excerpt(item), " runs backwards");
  }
  if (*from == 0 || *to > table.columns()) {
    refuse(table.path(), ": the range ", excerpt(item), " is outside columns 1-", table.columns());
  }
  for (std::size_t number = *from; number <= *to; ++number) {
    columns.push_back(number - 1);
  }
}

std::vector<std::size_t> chosen_columns(const Table& table, const std::string& list) {
  if (list.empty()) {
    Indices numeric;
    for (std::size_t column = 0; column < table.columns(); ++column) {
      if (table.holds(column) == Table::Holds::numbers) numeric.push_back(column);
    }
    if (numeric.empty()) refuse(table.path(), ": no column holds numbers");
    return numeric;
  }
  std::vector<std::size_t> columns;
  for (const std::string_view item : split(list, ",")) add_columns(table, trim(item), columns);
  if (columns.empty()) refuse("columns: ", excerpt(list), " names no column");

  std::vector<bool> seen(table.columns());
  for (const std::size_t column : columns) {
    if (seen[column]) refuse("columns: ", table.name(column), " is named twice");
    seen[column] = true;
  }
  return columns;
}

/// The header's names or, without one, numbers and ranges as `columns` takes them.
std::string describe_columns(const Table& table, const std::vector<std::size_t>& columns) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t first = columns[i];
    if (table.has_header()) {
      items.push_back(table.name(first));
      continue;
    }
    while (i + 1 < columns.size() && columns[i + 1] == columns[i] + 1) ++i;
    items.push_back(columns[i] == first ? concat(first + 1)
                                        : concat(first + 1, '-', columns[i] + 1));
  }
  return join(items);
}

/// Whether a column holds only a few small whole numbers, as class labels do.
bool looks_like_labels(const Table& table, std::size_t column) {
  constexpr double largest_label = 20;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double value = table.number(row, column);
    if (value < 0 || value > largest_label || value != std::floor(value)) return false;
  }
  return table.rows() > 2 * largest_label;
}

}  // namespace

void read(Problem& problem, const std::vector<std::string>& paths) {
  Parameters& parameters = problem.parameters;
  parameters.suggest("stage", "cluster");
  const Table table(TextFile(only_path(paths, "fcm")), parameters);
  const std::vector<std::size_t> columns = chosen_columns(table, parameters.text("columns"));

  std::vector<double> values;
  values.reserve(table.rows() * columns.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const std::size_t column : columns) {
      values.push_back(table.number(row, column));
      if (values.back() < 0 && !is_clustering(parameters)) {
        refuse(table.place(row), ": ", table.name(column), " is ", values.back(),
               ", but a distance cannot be negative");
      }
    }
  }
  const Shape shape = {static_cast<std::int64_t>(table.rows()),
                       static_cast<std::int64_t>(columns.size())};
  problem.inputs[is_clustering(parameters) ? "points" : "distance"] =
      rounded_array(values, shape, parameters.precision(), table.path());

  problem.notes.push_back(concat(table.path(), ": read columns ", describe_columns(table, columns),
                                 table.left_out(columns)));
  if (parameters.text("columns").empty() && columns.size() > 1 &&
      looks_like_labels(table, columns.back())) {
    problem.notes.push_back(concat(table.name(columns.back()),
                                   " holds only small whole numbers; if they are class labels, "
                                   "leave it out with --set columns=..."));
  }
}

}  // namespace parity::fcm
