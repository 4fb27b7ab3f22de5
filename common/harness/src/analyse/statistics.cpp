#include "parity/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace parity {
namespace {

/// How many samples can be cut from each end while the rest cover the median with 95%
/// confidence. The number of samples below the median is binomial with p = 1/2.
std::size_t samples_to_trim(std::size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (std::size_t trimmed = 0;; ++trimmed) {
    const auto k = static_cast<double>(trimmed);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                     n * std::log(2.0));
    if (tail > 0.025) return trimmed == 0 ? 0 : trimmed - 1;
  }
}

}  // namespace

double median(std::vector<double> samples) { return median_interval(std::move(samples)).median; }

Interval median_interval(std::vector<double> samples) {
  if (samples.empty()) refuse("a median needs at least one sample");
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  const std::size_t trimmed = samples_to_trim(count);
  return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[trimmed],
          samples[count - 1 - trimmed]};
}

Interval paired_ratio(const std::vector<double>& numerators,
                      const std::vector<double>& denominators) {
  if (numerators.size() != denominators.size()) refuse("paired samples differ in number");
  std::vector<double> ratios(numerators.size());
  std::transform(numerators.begin(), numerators.end(), denominators.begin(), ratios.begin(),
                 std::divides<>());
  return median_interval(std::move(ratios));
}

Gate judge(const Interval& ratio, double max_ratio) {
  if (ratio.low > max_ratio) return Gate::failed;
  return ratio.high > max_ratio ? Gate::inconclusive : Gate::passed;
}

}  // namespace parity
