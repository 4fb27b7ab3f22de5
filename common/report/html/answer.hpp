// What the results add up to.
#pragma once

#include <string>
#include <vector>

#include "report/merge.hpp"
#include "report/text/document.hpp"

namespace parity::report {

/// Whether the bytes agree, and what each contestant costs.
std::string answer(const std::vector<Setup>& setups);
/// The figures behind it, for each setup and variant.
Section summary(const std::vector<Setup>& setups);
/// A column of times for each setup, for the results that more than one of them timed.
Section times_side_by_side(const std::vector<Setup>& setups);

}  // namespace parity::report
