// What the results add up to.
#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/merge.hpp"

namespace parity::report {

/// Two sentences: whether the bytes agree, and what Kokkos costs.
std::string answer(const std::vector<Setup>& setups);
/// The figures behind it, for each setup and variant.
Section summary(const std::vector<Setup>& setups);

}  // namespace parity::report
