// The elements of the blamed arrays, from one more run of each program.
#pragma once

#include "cli/programs/traced_row.hpp"

namespace parity::cli {

/// What one side's run must write, for `Recording::dumps`.
std::string dumps_wanted(const programs::RankComparison& found, int side);

/// Compares what those runs left in `folders`. With `npy_folder`, also writes the arrays of the
/// suspect or, failing that, of the first difference.
void add_elements(TracedRow& traced, const Both<std::string>& folders,
                  const std::string& npy_folder);

}  // namespace parity::cli
