// From a comparison and timed runs to the one row of a record.
#pragma once

#include "programs/run/comparison.hpp"

namespace parity::programs {

/// Each side's timed runs.
using TimedRuns = Both<std::vector<Times>>;
std::vector<double> whole_times(const std::vector<Times>& runs);

Result row_of(const Comparison& comparison);
/// Without timed runs, takes the kernels' times from the traces of values.
void add_times(const Comparison& comparison, const TimedRuns& runs, Result& row);
void add_ratio(const Interval& ratio, const std::optional<double>& max_ratio, Result& row);

/// `commit` is Parity's own, and `command` its command line.
Record record_of(const Comparison& comparison, Result row, const std::string& commit,
                 const std::string& command);

}  // namespace parity::programs
