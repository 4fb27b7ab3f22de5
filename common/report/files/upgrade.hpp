#pragma once

#include "parity/result.hpp"

namespace parity::report {

/// Fills in what older result files left out, or held elsewhere, so that nothing after the reader
/// needs to know them. It changes no value that the file gave.
void upgrade(Record& record);

}  // namespace parity::report
