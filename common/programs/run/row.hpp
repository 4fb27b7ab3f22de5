// From a comparison and timed runs to the one row of a record.
#pragma once

#include "core/timing/turns.hpp"
#include "programs/run/comparison.hpp"

namespace parity::programs {

/// Each side's timed runs.
using TimedRuns = Both<std::vector<Times>>;
Result row_of(const Comparison& comparison);

void add_times(const Comparison& comparison, const TimedRuns& runs, Result& row);
/// B's over A's, if there are enough samples.
using Ratio = std::function<std::optional<Interval>(const Samples& b, const Samples& a)>;
/// The gate fails if either the main loop or the whole run is over. Call it after `add_times`.
void add_ratios(const Ratio& ratio, const std::optional<double>& max_ratio, Result& row);
void note_quality_of_times(const TimedRuns& runs, Result& row);

Record record_of(const Comparison& comparison, Result row, const std::string& commit,
                 const std::string& command);

}  // namespace parity::programs
