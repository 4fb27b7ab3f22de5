#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// Sets each pair's `by_position`. Returns the pairs that hold the same values in other places
/// although most arrays of their size do not, where it is not clear whether that is a mistake.
std::vector<Index> judge_layouts(Lineup& lineup);

}  // namespace parity::programs
