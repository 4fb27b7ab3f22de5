#pragma once

#include <vector>

#include "core/timing/turns.hpp"
#include "parity/engine.hpp"

namespace parity {

/// What timing some runs in turns observed.
struct Turns {
  /// One for each run, in their order.
  std::vector<Samples> device_ms;
  std::vector<Samples> dispatch_ms;
  /// A second series of the first run, if it has rivals.
  Samples control_ms;
  bool by_events = false;
  std::vector<Finding> findings;
};

/// Each round takes every run once, in a fresh random order. All are timed by one clock: events,
/// if they see the whole of every run's work, and otherwise the wall clock.
Turns time_in_turns(const std::vector<Run*>& runs, const Schedule& schedule);

/// In GB/s, counting bytes read and written.
double measure_host_copy(int threads);
double host_cache_bytes();

}  // namespace parity
