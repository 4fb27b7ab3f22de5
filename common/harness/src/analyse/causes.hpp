#pragma once

#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity {

/// Resets and launches once under CUPTI. Gives nothing, and says why, if the profiler is
/// unavailable. Afterwards the profiler is detached, so later timings are not disturbed.
std::optional<Profile> profile(Run& run, std::string& why_not);

/// Sentences on what can account for the gap between a timed result's two sides.
std::vector<std::string> find_causes(const Result& result);

}  // namespace parity
