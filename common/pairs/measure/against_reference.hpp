#pragma once

#include <optional>
#include <vector>

#include "parity/reference.hpp"
#include "parity/result.hpp"

namespace parity {

/// The elements that lie further than `slack` times their bound from what is expected.
/// The caller fills in the three names.
std::optional<Mismatch> find_mismatch(const Array& actual, const std::vector<Expected>& expected,
                                      double slack);

/// The summed distance from what is expected.
long double distance(const Array& actual, const std::vector<Expected>& expected);

}  // namespace parity
