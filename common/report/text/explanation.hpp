// What --explain found, in words.
#pragma once

#include <string>

#include "parity/result.hpp"
#include "report/text/document.hpp"

namespace parity::report {

/// A finding whose effect is `cause`: what it is, the evidence, and what to write.
std::string cause_sentence(const Finding& finding);

/// The kernels that hold the gap, side by side, and then the causes. Empty without --explain.
Section explanation(const Result& result);

}  // namespace parity::report
