// Finds the part of a run whose launches repeat.
#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// Places among a run's launches.
struct Loop {
  std::size_t first = 0;
  std::size_t last = 0;
  /// If not, it is simply from the program's first kernel to its last.
  bool repeats = false;
};

/// `launches` are in order of start, and are not empty.
Loop find_main_loop(const std::vector<trace::SpanRecord>& launches,
                    const std::vector<trace::TracedKernel>& kernels);

}  // namespace parity::programs
