#pragma once

#include "programs/blame/compare.hpp"

namespace parity::programs {

/// One comparison from those of all ranks: the earliest sites, and each array at its worst.
RankComparison merge_ranks(std::vector<RankComparison> ranks);

}  // namespace parity::programs
