// Where each program's time goes.
#pragma once

#include "parity/profile.hpp"
#include "programs/lineup/kernel_groups.hpp"

namespace parity::programs {

struct KernelTime {
  KernelKey key;
  std::string name;
  std::int64_t launches = 0;
  double ms = 0;  ///< without the time in which an earlier kernel was still running
};

/// One run of one process, from its first allocation to its last kernel or copy.
struct Times {
  double whole_ms = 0;
  double set_up_ms = 0;
  double loop_ms = 0;
  /// If no launches repeat, the main loop is the kernels alone.
  bool repeats = false;
  /// Whether it has only the above, and so nothing of CUPTI's in them.
  bool is_clocked = false;
  std::int64_t launches = 0;
  Both<std::size_t> loop_launches{};  ///< the first and the last

  /// The rest is of the main loop.
  std::vector<KernelTime> kernels;
  /// Copies, allocations, waits and the host. With the kernels they add up to the loop.
  std::array<double, 4> outside_ms{};
  std::array<std::int64_t, 4> outside_calls{};
  /// It lists the other kernels too, with no time.
  Profile profile;

  double kernel_ms() const;
  /// Adds a process that ran after this one.
  void add(const Times& later);
};

Times times_of(const Trace& trace);

/// Most time lost first.
std::vector<TimeShare> rank_kernels(const Both<Times>& times, const KernelGroups& groups);
/// The main loop's other parts, and then set-up and wind-down.
std::vector<TimeShare> outside_kernels(const Both<Times>& times);
/// How often most kernels are launched, if that is the same on both sides; else 0.
std::int64_t steps_of(const std::vector<TimeShare>& kernels);

}  // namespace parity::programs
