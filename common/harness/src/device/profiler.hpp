#pragma once

#include <optional>
#include <string>

#include "parity/profile.hpp"
#include "parity/workspace.hpp"

namespace parity {

/// Runs `launch` once under CUPTI. Gives nothing, and says why, if the profiler is unavailable.
std::optional<Profile> profile(const Launch& launch, std::string& why_not);

}  // namespace parity
