// The sentences that lead a report on two whole programs. Each is empty if it has nothing to say.
#pragma once

#include <string>

#include "parity/result.hpp"

namespace parity::report {

std::string on_verdict(const Result& result);
std::string on_blame(const Result& result);
std::string on_time(const Result& result);

/// The finding that `on_verdict` or `on_blame` tells in full, or null.
const Finding* finding_in_lead(const Result& result);

}  // namespace parity::report
