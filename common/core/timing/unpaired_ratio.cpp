#include "core/timing/unpaired_ratio.hpp"

#include <algorithm>
#include <cmath>

namespace parity {
namespace {

/// How many of the ratios between two sorted lists are at most `limit`.
double ratios_up_to(const std::vector<double>& numerators, const std::vector<double>& denominators,
                    double limit) {
  double count = 0;
  std::size_t below = 0;
  for (const double denominator : denominators) {
    while (below < numerators.size() && numerators[below] / denominator <= limit) ++below;
    count += static_cast<double>(below);
  }
  return count;
}

/// The `rank`-th smallest ratio, from 1. Bisection finds it exactly without storing every pair.
double ranked_ratio(const std::vector<double>& numerators, const std::vector<double>& denominators,
                    double rank) {
  double low = 0;
  double high = numerators.back() / denominators.front();
  double middle = high / 2;
  while (low < middle && middle < high) {
    (ratios_up_to(numerators, denominators, middle) >= rank ? high : low) = middle;
    middle = low + (high - low) / 2;
  }
  return high;
}

}  // namespace

std::optional<Interval> unpaired_ratio(std::vector<double> numerators,
                                       std::vector<double> denominators) {
  for (std::vector<double>* samples : {&numerators, &denominators}) {
    std::sort(samples->begin(), samples->end());
    samples->erase(samples->begin(), std::upper_bound(samples->begin(), samples->end(), 0.0));
  }
  const auto n = static_cast<double>(numerators.size());
  const auto m = static_cast<double>(denominators.size());
  const double pairs = n * m;
  // The normal approximation to the Mann-Whitney statistic's 2.5% point.
  const double rank = std::floor(pairs / 2 - 1.96 * std::sqrt(pairs * (n + m + 1) / 12));
  if (rank < 1) return std::nullopt;
  const auto ranked = [&](double at) { return ranked_ratio(numerators, denominators, at); };
  return Interval{(ranked(std::ceil(pairs / 2)) + ranked(std::floor(pairs / 2) + 1)) / 2,
                  ranked(rank), ranked(pairs + 1 - rank)};
}

}  // namespace parity
