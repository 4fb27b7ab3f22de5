#pragma once

#include <optional>
#include <vector>

#include "parity/result.hpp"

namespace parity {

/// The median of all ratios between two independent sets of positive samples, with its 95%
/// interval (Hodges and Lehmann). Gives nothing if there are too few samples to reach 95%.
std::optional<Interval> unpaired_ratio(std::vector<double> numerators,
                                       std::vector<double> denominators);

}  // namespace parity
