#pragma once

#include <atomic>

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/recorder.hpp"

namespace parity::trace {

/// Times the main loop and the whole run without CUPTI's records, which slow short launches. It
/// only counts launches, and waits for the device at the two that an earlier run found the loop
/// between.
class LoopClock {
 public:
  /// Null unless Parity has asked for it.
  static LoopClock* if_asked(Recorder& recorder);

  void before(const Call& call);
  void after(const Call& call);
  /// What came before is Kokkos's start-up.
  void restart() { start_ns_ = 0; }
  /// Call once the device is idle.
  void finish();

 private:
  LoopClock(Log& log, std::uint64_t first, std::uint64_t last)
      : log_(log), first_(first), last_(last) {}

  Log& log_;
  std::uint64_t first_;
  std::uint64_t last_;
  std::atomic<std::uint64_t> launches_{0};
  std::atomic<bool> has_work_{false};
  std::atomic<std::uint64_t> start_ns_{0};
  std::atomic<std::uint64_t> end_ns_{0};
  std::array<std::atomic<std::uint64_t>, 2> loop_ns_{};
};

}  // namespace parity::trace
