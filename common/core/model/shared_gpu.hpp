#pragma once

#include "parity/result.hpp"

namespace parity {

/// The kind of finding that says another process had turns on the GPU while a row was timed.
inline constexpr const char* shared_gpu = "shared gpu";

/// The gate's outcome for an interval drawn from `timed`. Waiting for a turn adds to the baseline
/// too, which can hide a slowdown, so such times never pass.
inline Gate doubt_if_shared(Gate outcome, const Result& timed) {
  return timed.find(shared_gpu) != nullptr && outcome == Gate::passed ? Gate::inconclusive
                                                                      : outcome;
}

}  // namespace parity
