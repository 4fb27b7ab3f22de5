// How a result says that another process had turns on the GPU while it was timed.
#pragma once

#include <algorithm>

#include "parity/result.hpp"

namespace parity {

/// Result files hold these words, and `parity diff` looks for them there.
inline constexpr const char* shared_gpu_note =
    "another process was using the GPU, so the times are not reliable";

/// The gate's outcome for an interval drawn from `timed`. Waiting for a turn adds to the baseline
/// too, which can hide a slowdown, so such times never pass.
inline Gate doubt_if_shared(Gate outcome, const Result& timed) {
  const bool shared = std::count(timed.notes.begin(), timed.notes.end(), shared_gpu_note) > 0;
  return shared && outcome == Gate::passed ? Gate::inconclusive : outcome;
}

}  // namespace parity
