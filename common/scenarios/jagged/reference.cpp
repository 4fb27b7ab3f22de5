// Every overlapping pair of intervals, one at a time, in extended precision.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "scenarios/input/numbers.hpp"
#include "scenarios/jagged/contract.hpp"

namespace parity::jagged {
namespace {

struct SeriesView {
  const std::int64_t* time;
  const double* value;
  const double* weight;
  std::int64_t ticks;
  /// For each run of `tile_ticks` ticks, the sum of |weight| over it and the run before.
  std::vector<long double> run_weight;

  long double increment(std::int64_t k) const {
    return static_cast<long double>(value[k]) - value[k - 1];
  }
  /// No running sum that ends at tick k, within a tile, is larger.
  long double largest_running_sum(std::int64_t k) const { return run_weight[k / tile_ticks]; }
};

SeriesView series_of(const Problem& problem, std::int64_t row) {
  const auto* offset = problem.array("offset").data<std::int64_t>();
  SeriesView series{problem.array("time").data<std::int64_t>() + offset[row],
                    problem.array("value").data<double>() + offset[row],
                    problem.array("weight").data<double>() + offset[row],
                    offset[row + 1] - offset[row],
                    {}};
  series.run_weight.resize(series.ticks / tile_ticks + 2);
  for (std::int64_t k = 1; k < series.ticks; ++k) {
    series.run_weight[k / tile_ticks] += std::abs(series.weight[k]);
    series.run_weight[k / tile_ticks + 1] += std::abs(series.weight[k]);
  }
  return series;
}

struct Sum {
  long double total = 0;
  long double magnitude = 0;
  long double terms = 0;

  void add(long double term) {
    total += term;
    magnitude += std::abs(term);
    ++terms;
  }
  /// In any order, a term meets one rounding for each term that is added, and one for each factor.
  /// The rest covers this sum's own roundings, which are at least 2,048 times smaller.
  Expected expected(std::int64_t index, long double factor_error = 0) const {
    const long double relative = rounding_bound(Type::f64, terms + terms / 1024 + 3);
    return {index, total,
            relative * (magnitude + factor_error) + factor_error +
                terms * smallest_subnormal(Type::f64)};
  }
};

std::pair<Expected, Expected> expect_pair(const SeriesView& a, const SeriesView& b,
                                          std::int64_t index) {
  Sum covariance;
  Sum overlap;
  long double running_sums = 0;
  std::int64_t first = 1;
  for (std::int64_t k = 1; k < a.ticks; ++k) {
    while (first < b.ticks && b.time[first] <= a.time[k - 1]) ++first;
    for (std::int64_t m = first; m < b.ticks && b.time[m - 1] < a.time[k]; ++m) {
      covariance.add(a.increment(k) * b.increment(m));
      overlap.add(static_cast<long double>(a.weight[k]) * b.weight[m]);
      running_sums += std::abs(a.weight[k]) * b.largest_running_sum(m) +
                      std::abs(b.weight[m]) * a.largest_running_sum(k);
    }
  }
  // A difference of running sums keeps only the roundings made between its ends: one for each
  // weight in it, relative to the running sum there. Either row may be the one that is summed.
  const long double cancellation =
      rounding_bound(Type::f64, 1) * (1 + rounding_bound(Type::f64, tile_ticks)) * running_sums;
  return {covariance.expected(index), overlap.expected(index, cancellation)};
}

}  // namespace

Reference reference(const Problem& problem) {
  constexpr std::int64_t most_steps = 1 << 25;
  constexpr std::int64_t most_pairs = 1 << 16;
  const std::int64_t rows = problem.array("offset").size() - 1;
  const std::int64_t steps_per_pair =
      1 + 2 * problem.array("time").size() / std::max<std::int64_t>(rows, 1);
  const std::vector<std::int64_t> pairs = sample_indices(
      rows * rows, std::clamp<std::int64_t>(most_steps / steps_per_pair, 16, most_pairs),
      problem.seed);

  std::vector<SeriesView> series(rows);
  std::vector<Expected> covariance(pairs.size());
  std::vector<Expected> overlap(pairs.size());
  for (std::int64_t row = 0; row < rows; ++row) series[row] = series_of(problem, row);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t slot = 0; slot < pairs.size(); ++slot) {
    const std::int64_t pair = pairs[slot];
    std::tie(covariance[slot], overlap[slot]) =
        expect_pair(series[pair / rows], series[pair % rows], pair);
  }
  return {{"covariance", covariance}, {"overlap", overlap}};
}

}  // namespace parity::jagged
