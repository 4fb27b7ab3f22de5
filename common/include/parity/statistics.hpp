#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "parity/result.hpp"

namespace parity {

/// Needs at least one sample.
double median(std::vector<double> samples);

/// The median with its distribution-free 95% interval, from order statistics. Fewer than six
/// samples cannot reach 95%, and give their whole range.
Interval median_interval(std::vector<double> samples);

/// The same for the ratios of samples that were taken in pairs.
Interval paired_ratio(const std::vector<double>& numerators,
                      const std::vector<double>& denominators);

/// The fewest pairs that give a `sequential_ratio`.
inline constexpr std::size_t fewest_sequential_pairs = 8;

/// As `paired_ratio`, for a caller who looks after every pair and stops when it likes: there is a
/// chance of at most 2.5% that the interval ever lies wholly above the true median, and the same
/// below. Gives nothing for too few pairs.
std::optional<Interval> sequential_ratio(const std::vector<double>& numerators,
                                         const std::vector<double>& denominators);

/// Fails only if the whole interval lies above `max_ratio`.
Gate judge(const Interval& ratio, double max_ratio);

}  // namespace parity
