// From what --explain observed to why a row is slower or different.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "parity/result.hpp"

namespace parity {

/// For each contestant, the symbols of the kernels whose machine code and counters could tell why.
std::map<std::string, std::set<std::string>> kernels_to_inspect(const Result& row);

/// Why each contestant's results and time are not the baseline's, and what could not be seen.
std::vector<Finding> find_causes(const Result& row);

}  // namespace parity
