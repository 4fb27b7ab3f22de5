// Extents as a pair declares them: sizes and whole numbers, with + - * / and brackets.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "parity/parameters.hpp"

namespace parity {

/// Throws InputError for an unknown size, a slip in the arithmetic, or an overflow.
std::int64_t extent_of(const std::string& formula, const Parameters& sizes);
Shape shape_of(const std::vector<std::string>& formulas, const Parameters& sizes);

std::set<std::string> sizes_in(const std::string& formula, const Parameters& sizes);

/// The least value of `size` at which a formula that grows with it gives `extent`.
std::optional<std::int64_t> solve_for(const std::string& size, const std::string& formula,
                                      std::int64_t extent, const Parameters& sizes);

}  // namespace parity
