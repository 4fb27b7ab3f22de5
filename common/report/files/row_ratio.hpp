#pragma once

#include <optional>

#include "parity/result.hpp"

namespace parity::report {

/// A pair's `ratio` in the result file and the CSV: Kokkos's time over CUDA's, whichever contestant
/// is the baseline. `gated` says that the timing could stop early.
std::optional<Interval> kokkos_over_cuda(const Result& row, bool gated);

}  // namespace parity::report
