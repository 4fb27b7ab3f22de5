#pragma once

#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity {

/// Sentences on what can account for the gap between a timed result's two sides.
std::vector<std::string> find_causes(const Result& result);

}  // namespace parity
