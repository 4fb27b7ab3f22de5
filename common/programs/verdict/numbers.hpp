// The single values that a program's kernels hand to its host.
#pragma once

#include "programs/lineup/folds.hpp"
#include "programs/verdict/history.hpp"

namespace parity::programs {

struct Number {
  double value;
  Scalar type;
  Index handover;  ///< its place among the handovers
  /// The same for each value that one kernel hands over in one place.
  Index series;
  std::optional<Fold> fold;  ///< if the host has yet to make it from parts
  /// Whether it ends a reduction's struct, whose last 4 bytes may be padding, as MinLoc's are.
  bool may_hold_padding = false;
};

struct Handover {
  const Kept* kept;  ///< null for a reduction into a View on the host, which needs no copy
  Index write;
  Index array;
  Index step;  ///< that made it
  Index first_number;
  Index end_number;
};

struct Handovers {
  std::vector<Handover> all;
  std::vector<Number> numbers;
  std::vector<double> scales;  ///< by series: its largest finite magnitude
};

/// Leaves out what no kernel computed, and a second copy of the same state.
Handovers list_handovers(const Trace& trace, const History& history);

}  // namespace parity::programs
