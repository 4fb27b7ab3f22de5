#pragma once

#include "parity/result.hpp"

namespace parity {

/// The gate's outcome for an interval drawn from `timed`. Waiting for another process's turn on the
/// GPU adds to the baseline too, which can hide a slowdown, so such times never pass.
inline Gate doubt_if_shared(Gate outcome, const Result& timed) {
  return timed.find(FindingKind::shared_gpu) != nullptr && outcome == Gate::passed
             ? Gate::inconclusive
             : outcome;
}

}  // namespace parity
