#pragma once

#include "programs/blame/compare.hpp"

namespace parity::programs {

/// Adds another rank or process. Each site is the one that comes earliest in its run.
void merge_into(ProcessComparison& all, ProcessComparison more);

}  // namespace parity::programs
