#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// Sets each pair's `by_position`, as far as fingerprints tell.
void judge_layouts(Lineup& lineup);

}  // namespace parity::programs
