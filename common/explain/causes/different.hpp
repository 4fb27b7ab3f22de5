#pragma once

#include <string>
#include <vector>

#include "explain/causes/work.hpp"

namespace parity::causes {

/// The baseline's kernels and the contestant's that could have made their results differ.
Both<Kernels> kernels_behind_difference(const Result& row, const std::string& contestant);

/// Why a contestant does not repeat itself, if it does not.
std::vector<Finding> why_unrepeatable(const Result& row, const std::string& contestant);

/// Why a contestant's results are not the baseline's, where each repeats itself.
std::vector<Finding> why_different(const Result& row, const std::string& contestant);

}  // namespace parity::causes
