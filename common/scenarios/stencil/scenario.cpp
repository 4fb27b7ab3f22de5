#include <algorithm>
#include <cmath>
#include <limits>

#include "scenarios/input/numbers.hpp"
#include "scenarios/input/table.hpp"
#include "scenarios/input/text.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {
namespace {

constexpr std::uint64_t most_numbers = std::uint64_t{1} << 38;
constexpr std::int64_t most_tiles = std::numeric_limits<std::int32_t>::max();

std::vector<Settings> edges() {
  std::vector<Settings> edges = {{{"n", "12"}, {"tile", "4"}},
                                 {{"n", "7"}, {"tile", "1"}},
                                 {{"n", "100"}, {"tile", "33"}, {"precision", "f64"}},
                                 {{"n", "2049"}, {"tile", "1024"}},
                                 {{"n", "600"}, {"weights", "-1,0.3,0,7,1e-3"}}};
  // The direct tile is 256 numbers; the tuned one is 2,048 in f32 and 1,024 in f64.
  for (const int n : {0, 1, 2, 3, 5, 255, 256, 257, 2047, 2048, 2049, 2050, 4099}) {
    edges.push_back({{"n", concat(n)}});
  }
  for (const int n : {0, 1, 1023, 1024, 1025, 1026}) {
    edges.push_back({{"n", concat(n)}, {"precision", "f64"}});
  }
  return edges;
}

void generate(Problem& problem) {
  const Parameters& parameters = problem.parameters;
  problem.inputs["x"] =
      uniform_array(parameters.precision(), {parameters.integer("n")}, -1, 1, problem.seed, 0);
}

bool only_counts_rows(const Table& table, std::size_t column) {
  if (table.rows() < 3) return false;
  const auto start = parse_unsigned(table.text(0, column));
  for (std::size_t row = 1; start && row < table.rows(); ++row) {
    if (parse_unsigned(table.text(row, column)) != *start + row) return false;
  }
  return start.has_value();
}

/// Refuses where that column may only stand in for a later one that is damaged throughout.
std::size_t last_numeric_column(const Table& table) {
  std::optional<std::size_t> empty;
  for (std::size_t column = table.columns(); column-- > 0;) {
    if (table.holds(column) == Table::Holds::nothing) empty = column;
    if (table.holds(column) != Table::Holds::numbers) continue;
    const bool counts = column + 1 < table.columns() && only_counts_rows(table, column);
    if (!empty && !counts) return column;
    refuse(table.path(), ": ", table.name(empty.value_or(column + 1)),
           empty ? " holds no values" : " does not hold numbers", "; to read ", table.name(column),
           " instead, --set column=", column + 1);
  }
  refuse(table.path(), ": no column holds numbers");
}

void read(Problem& problem, const std::vector<std::string>& paths) {
  const Table table(TextFile(only_path(paths, "stencil")), problem.parameters);
  const std::string& chosen = problem.parameters.text("column");
  Indices columns{chosen.empty() ? last_numeric_column(table) : table.column(chosen)};
  // A lone row is the series itself.
  if (chosen.empty() && table.rows() == 1 && !table.has_header()) {
    columns.clear();
    for (std::size_t column = 0; column < table.columns(); ++column) {
      if (column > 0 || table.holds(0) == Table::Holds::numbers) columns.push_back(column);
    }
  }
  std::vector<double> x;
  x.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const std::size_t column : columns) x.push_back(table.number(row, column));
  }
  problem.inputs["x"] = rounded_array(x, {static_cast<std::int64_t>(x.size())},
                                      problem.parameters.precision(), table.path());
  problem.notes.push_back(concat(table.path(), ": read ",
                                 columns.size() > 1 ? "along its one row" : table.name(columns[0]),
                                 table.left_out(columns)));
}

void define(Problem& problem) {
  Parameters& parameters = problem.parameters;
  const Type type = parameters.precision();
  const Array& x = problem.require_input("x", type, 1);
  parameters.dictate("n", x.size());
  rounded_array(parameters.reals("weights"), {taps}, type, "weights");
  const int tile = tile_of(parameters, direct_default_tile);
  if (x.size() / tile >= most_tiles) {
    refuse("n=", x.size(), " with tile=", tile, " needs more than ", most_tiles, " tiles");
  }

  problem.outputs["y"] = {type, x.shape()};
  problem.work = {2.0 * x.size_bytes(), (2.0 * taps - 1) * x.size(), type};
}

std::string summarise(const Problem& /*problem*/, const Arrays& outputs) {
  const Array& y = outputs.at("y");
  long double sum = 0;
  for (std::int64_t i = 0; i < y.size(); ++i) sum += y.value(i);
  return concat(y.size(), " numbers, sum ", std::to_string(sum), '\n');
}

}  // namespace

Scenario scenario() {
  Scenario stencil;
  stencil.name = "stencil";
  stencil.summary = "tiles with a halo: a five-point weighted sum";
  stencil.parameters = with_table_options(
      {Parameter::integer("n", "65536", 0, most_numbers, "generated length"),
       Parameter::reals("weights", "0.0625,0.25,0.375,0.25,0.0625", taps, "of x[i-2] to x[i+2]"),
       Parameter::integer("tile", "auto", 1, 1024,
                          "numbers a block computes; tuned rounds it up to 16 bytes")
           .launch_shape(),
       Parameter::precision(),
       Parameter::text("column", "", "of a CSV file; by default the last numeric one")});
  stencil.cases = {{"f32", {{"precision", "f32"}}, {{"n", "1048576"}}, {{"n", "268435456"}}}};
  stencil.edges = edges();
  stencil.footprint = [](const Parameters& parameters) {
    return 2.0 * parameters.integer("n") * size_of(parameters.precision());
  };
  stencil.generate = generate;
  stencil.read = read;
  stencil.define = define;
  stencil.reference = reference;
  stencil.summarise = summarise;
  return stencil;
}

}  // namespace parity::stencil
