#include <algorithm>
#include <cmath>
#include <iomanip>

#include "scenarios/input/table.hpp"
#include "scenarios/jagged/contract.hpp"
#include "scenarios/jagged/plan.hpp"

namespace parity::jagged {
namespace {

constexpr std::int64_t most_rows = 1 << 16;
constexpr std::int64_t most_ticks = 1 << 30;
constexpr std::int64_t latest_time = never - 1;
// No product of two such numbers, nor any sum of products, can overflow.
constexpr double largest_number = 1e140;

Settings shape(int rows, int min_ticks, int max_ticks, Settings more = {}) {
  more.insert(
      {{"rows", concat(rows)}, {"min_ticks", concat(min_ticks)}, {"max_ticks", concat(max_ticks)}});
  return more;
}

std::vector<Settings> edges() {
  std::vector<Settings> edges = {
      shape(0, 0, 0), shape(3, 0, 0), shape(1, 1, 1), shape(1, 2, 2), shape(9, 0, 3),
      // Repeated times: a few, runs longer than either tile, and nothing else.
      shape(7, 2, 200, {{"instants", "150"}}), shape(5, 40, 700, {{"instants", "30"}}),
      shape(3, 300, 1700, {{"instants", "3"}}), shape(3, 5, 100, {{"instants", "1"}}),
      // Times that a tile's keys cannot tell apart.
      shape(6, 20, 200, {{"instants", "1000"}, {"pause", "1000000000000000"}}),
      // Rows that meet in part or not at all, and one that dwarfs the rest.
      shape(20, 0, 300, {{"coverage", "0.3"}}), shape(19, 3, 5000, {{"skew", "30"}}),
      // Several segments: of one group, with repeated times at the cuts, and of several groups.
      shape(3, 2000, 4000), shape(5, 1000, 4000, {{"instants", "500"}, {"coverage", "0.6"}}),
      shape(35, 300, 900)};
  // The first tuned tile spends one slot ahead of the row, and a direct tile holds intervals.
  for (const int ticks : {tile_ticks - 1, direct_tile + 1}) {
    for (const int step : {-1, 0, 1}) edges.push_back(shape(2, ticks - 1, ticks + step));
  }
  // A direct block takes 256 rows.
  for (const int rows : {group_rows, asking_rows, 256}) {
    for (const int step : {-1, 0, 1}) edges.push_back(shape(rows + step, 1, 1600 / rows));
  }
  return edges;
}

double bytes_of(double rows, double ticks) {
  return 8 * (rows + 1) + 24 * ticks + 16 * rows * rows;
}

double footprint(const Parameters& parameters) {
  const double rows = parameters.integer("rows");
  const double least = parameters.integer("min_ticks");
  const double most = parameters.integer("max_ticks");
  const double mean = least + (most - least) / (parameters.integer("skew") + 1);
  return bytes_of(rows, rows == 0 ? 0 : most + (rows - 1) * mean);
}

void check_offsets(const Array& offsets, std::int64_t ticks) {
  const std::int64_t rows = offsets.size() - 1;
  if (rows < 0) refuse("offset is empty; it needs one number more than there are rows");
  if (rows > most_rows) refuse("there are ", rows, " rows; the limit is ", most_rows);
  const auto* offset = offsets.data<std::int64_t>();
  if (offset[0] != 0) refuse("offset[0] is ", offset[0], ", not 0");
  for (std::int64_t row = 0; row < rows; ++row) {
    if (offset[row + 1] < offset[row]) refuse("offset[", row + 1, "] is below offset[", row, "]");
    if (offset[row + 1] - offset[row] > most_ticks) {
      refuse("row ", row, " has ", offset[row + 1] - offset[row], " ticks; the limit is ",
             most_ticks);
    }
  }
  if (offset[rows] != ticks) refuse("offset ends at ", offset[rows], ", but time has ", ticks);
}

void check_times(const Array& offsets, const Array& times) {
  const auto* offset = offsets.data<std::int64_t>();
  const auto* time = times.data<std::int64_t>();
  for (std::int64_t row = 0; row + 1 < offsets.size(); ++row) {
    const std::int64_t* end = time + offset[row + 1];
    const std::int64_t* fall = std::is_sorted_until(time + offset[row], end);
    if (fall != end) refuse("time[", fall - time, "] decreases within row ", row);
    if (offset[row + 1] > offset[row] && end[-1] > latest_time) {
      refuse("time[", offset[row + 1] - 1, "] is ", end[-1], "; the limit is ", latest_time);
    }
  }
}

void check_numbers(Problem& problem, const std::string& name, std::int64_t ticks) {
  const Array& array = problem.require_input(name, Type::f64, 1);
  if (array.size() != ticks) refuse(name, " has ", array.size(), " numbers, but time has ", ticks);
  const auto* first = array.data<double>();
  const double* bad = std::find_if_not(
      first, first + ticks, [](double number) { return std::abs(number) <= largest_number; });
  if (bad != first + ticks) {
    refuse(name, "[", bad - first, "] is ", *bad, "; it must be finite and at most ",
           largest_number, " in size");
  }
}

/// For each interval of the shorter row of each pair: two differences and two multiply-adds.
double least_operations(const std::vector<std::int64_t>& falling_lengths) {
  double intervals = 0;
  for (std::size_t place = 0; place < falling_lengths.size(); ++place) {
    intervals += (place + 1.0) * std::max<std::int64_t>(falling_lengths[place] - 1, 0);
  }
  return 6 * intervals;
}

void define(Problem& problem) {
  const Array& offset = problem.require_input("offset", Type::i64, 1);
  const Array& time = problem.require_input("time", Type::i64, 1);
  check_offsets(offset, time.size());
  check_times(offset, time);
  check_numbers(problem, "value", time.size());
  check_numbers(problem, "weight", time.size());

  std::vector<std::int64_t> lengths = row_lengths(offset);
  std::sort(lengths.rbegin(), lengths.rend());
  const std::int64_t rows = offset.size() - 1;
  problem.parameters.dictate("rows", rows);
  if (rows > 0) problem.parameters.dictate("max_ticks", lengths.front());
  if (rows > 1) problem.parameters.dictate("min_ticks", lengths.back());

  problem.outputs["covariance"] = problem.outputs["overlap"] = {Type::f64, {rows, rows}};
  problem.work = {bytes_of(rows, time.size()), least_operations(lengths), Type::f64};
}

std::string summarise(const Problem& problem, const Arrays& outputs) {
  const Array& covariance = outputs.at("covariance");
  const std::int64_t rows = covariance.extent(0);
  const std::int64_t shown = std::min<std::int64_t>(rows, 5);
  std::ostringstream text;
  text << rows << " rows, " << problem.array("time").size() << " ticks; covariance"
       << (shown < rows ? concat(" of the first ", shown) : "") << ":\n"
       << std::scientific << std::setprecision(12);
  for (std::int64_t i = 0; i < shown; ++i) {
    for (std::int64_t j = 0; j < shown; ++j)
      text << std::setw(21) << covariance.value(i * rows + j);
    text << '\n';
  }
  return text.str();
}

}  // namespace

Scenario scenario() {
  Scenario jagged;
  jagged.name = "jagged";
  jagged.summary = "all pairs of ragged rows: Hayashi-Yoshida covariance";
  jagged.parameters = with_table_options(
      {Parameter::integer("rows", "24", 0, most_rows, "generated series"),
       Parameter::integer("min_ticks", "256", 0, most_ticks, "of the shortest generated row"),
       Parameter::integer("max_ticks", "2047", 0, most_ticks, "of the longest generated row"),
       Parameter::integer("skew", "1", 1, 10000, "lengths follow a uniform draw to this power"),
       Parameter::integer("instants", "23400000000000", 1, std::uint64_t{1} << 53,
                          "that generated times are drawn from; with few, times repeat"),
       Parameter::real("coverage", "1", 0, 1, "the share of those instants that one row spans"),
       Parameter::integer("pause", "0", 0, std::uint64_t{1} << 62,
                          "added to the later half of those instants"),
       Parameter::flag("log", false, "take the logarithms of a CSV file's values"),
       Parameter::text("time_column", "", "of a CSV file; by default found by name or place"),
       Parameter::text("series_column", "",
                       "likewise; with \"none\", or without one, a file is one series"),
       Parameter::text("value_column", "", "likewise"),
       Parameter::text("weight_column", "", "likewise; without one, every weight is 1"),
       Parameter::choice("time_unit", {"auto", "s", "ms", "us", "ns"}, "of times that are numbers")
           .reading(),
       Parameter::choice("date_order", {"auto", "dmy", "mdy"}, "of dates such as 01/02/2024")
           .reading()});
  jagged.cases = {{"many", {}, shape(24, 256, 2047), shape(1024, 256, 2047)},
                  {"long", {}, shape(16, 1000, 4000), shape(128, 1000, 200000)}};
  jagged.edges = edges();
  jagged.footprint = footprint;
  jagged.generate = generate;
  jagged.read = read;
  jagged.define = define;
  jagged.reference = reference;
  jagged.summarise = summarise;
  return jagged;
}

}  // namespace parity::jagged
