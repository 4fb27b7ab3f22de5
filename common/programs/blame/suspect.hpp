#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// For each side and write, how far the program's own second run was from it. May be empty.
using Scatter = Both<std::vector<float>>;

/// Checkpoints, by number.
struct Suspicion {
  Index suspect = none;
  /// If this is set too, the data cannot tell which of the two is the origin.
  Index other_origin = none;
};

Suspicion find_suspect(const Lineup& lineup, const Scatter& scatter);

}  // namespace parity::programs
