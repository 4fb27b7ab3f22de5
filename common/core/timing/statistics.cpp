#include "parity/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace parity {
namespace {

/// Of k heads in n tosses of a fair coin.
double binomial_chance(double n, double k) {
  return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                  n * std::log(2.0));
}

/// How many samples can be cut from each end while the rest cover the median with 95%
/// confidence. The number of samples below the median is binomial with p = 1/2.
std::size_t samples_to_trim(std::size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (std::size_t trimmed = 0;; ++trimmed) {
    tail += binomial_chance(n, static_cast<double>(trimmed));
    if (tail > 0.025) return trimmed == 0 ? 0 : trimmed - 1;
  }
}

/// The same, however often the caller has looked before. The evidence that samples fall below a
/// limit less often than not is their likelihood, averaged over every chance from 0 to 1/2, over
/// that of a fair coin. For a fair coin it is a martingale that starts at 1, so by Ville's
/// inequality it ever reaches 40 with a chance of at most 2.5%.
std::size_t samples_to_trim_at_any_time(std::size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;  // the chance of at most `below` heads in n + 1 tosses
  for (std::size_t below = 0;; ++below) {
    const auto k = static_cast<double>(below);
    tail += binomial_chance(n + 1, k);
    const double evidence = 2 * (1 - tail) / ((n + 1) * binomial_chance(n, k));
    if (evidence < 40) return below - 1;
  }
}

Interval trimmed_range(std::vector<double> samples, std::size_t trimmed) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[trimmed],
          samples[count - 1 - trimmed]};
}

std::vector<double> ratios_of(const std::vector<double>& numerators,
                              const std::vector<double>& denominators) {
  if (numerators.size() != denominators.size()) refuse("paired samples differ in number");
  std::vector<double> ratios(numerators.size());
  std::transform(numerators.begin(), numerators.end(), denominators.begin(), ratios.begin(),
                 std::divides<>());
  return ratios;
}

}  // namespace

double median(std::vector<double> samples) { return median_interval(std::move(samples)).median; }

Interval median_interval(std::vector<double> samples) {
  if (samples.empty()) refuse("a median needs at least one sample");
  const std::size_t trimmed = samples_to_trim(samples.size());
  return trimmed_range(std::move(samples), trimmed);
}

Interval paired_ratio(const std::vector<double>& numerators,
                      const std::vector<double>& denominators) {
  return median_interval(ratios_of(numerators, denominators));
}

std::optional<Interval> sequential_ratio(const std::vector<double>& numerators,
                                         const std::vector<double>& denominators) {
  if (numerators.size() < fewest_sequential_pairs) return std::nullopt;
  return trimmed_range(ratios_of(numerators, denominators),
                       samples_to_trim_at_any_time(numerators.size()));
}

Gate judge(const Interval& ratio, double max_ratio) {
  if (ratio.low > max_ratio) return Gate::failed;
  return ratio.high > max_ratio ? Gate::inconclusive : Gate::passed;
}

}  // namespace parity
