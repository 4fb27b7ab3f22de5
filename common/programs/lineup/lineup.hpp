#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// Pairs that the user knows, as numbers in the two traces. `none` leaves the other unpaired.
struct Corrections {
  std::vector<Both<Index>> arrays;
  std::vector<Both<Index>> kernels;
};

/// Pairs the arrays, aligns the steps and finds the checkpoints. The traces must outlive the
/// result.
Lineup line_up(const Trace& a, const Trace& b, const Corrections& corrections);

/// Lines a trace up with a second run of the same program, unless that made the same writes.
std::optional<Lineup> line_up_repeat(const Trace& first, const Trace& second);

}  // namespace parity::programs
