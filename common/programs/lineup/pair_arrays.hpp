#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// Pairs arrays by their histories and by the matched steps that write them, and sets each series'
/// `pair`. `given` are pairs of arrays that the user knows; `none` there leaves the other unpaired.
std::vector<ArrayPair> pair_arrays(Sides& sides, const std::vector<Match>& opening,
                                   const std::vector<Both<Index>>& given);

}  // namespace parity::programs
