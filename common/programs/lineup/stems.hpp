#pragma once

#include "parity/programs.hpp"
#include "programs/trace/trace.hpp"

namespace parity::programs {

/// Each kernel's name without what ports add or drop: "calc_dt_kernel#1" and "CalcDt" give
/// "calcdt". A port that counts "sweep0" and "sweep1" as "sweep1" and "sweep2" gets A's numbers.
Both<std::vector<std::string>> kernel_stems(const Both<const trace::Trace*>& traces);

}  // namespace parity::programs
