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
  bool may_be_padding = false;
  /// What it is if it is no long integer, but an `int` and the padding after that.
  std::optional<std::int32_t> without_padding = std::nullopt;
};

/// On a GPU, a reduction's struct of a double and an `int`, as MinLoc's is, ends in 4 bytes of
/// whatever shared memory held.
bool may_end_in_padding(const Trace& trace, const Kept& kept);

enum class Sameness { other, perhaps, same };

/// A count that has overflowed 32 bits looks like a right one before other padding. But if A's
/// fits into an `int` and is not negative, no overflow keeps its lower half.
Sameness compare_integers(const Number& a, const Number& b);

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
