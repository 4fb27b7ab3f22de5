// The two halves of `parity diff`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parity/diff.hpp"
#include "parity/result.hpp"
#include "report/text/document.hpp"

namespace parity::report {

struct Comparison {
  Document document;
  Exit exit = Exit::agreed;
};

/// Throws InputError if the two have no case in common.
Comparison compare_records(const Record& before, const Record& after,
                           const std::optional<double>& max_ratio);

Comparison compare_arrays(const Arrays& before, const Arrays& after,
                          const std::optional<Tolerance>& tolerance);

/// The median of all ratios between two independent sets of positive samples, with its 95%
/// interval (Hodges and Lehmann). Gives nothing if there are too few samples to reach 95%.
std::optional<Interval> unpaired_ratio(std::vector<double> numerators,
                                       std::vector<double> denominators);

}  // namespace parity::report
