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
  std::vector<KernelTime> kernels;
  /// Copies, allocations, waits and the host. With the kernels they add up to the whole.
  std::array<double, 4> outside_ms{};
  std::array<std::int64_t, 4> outside_calls{};
  Profile profile;

  double kernel_ms() const;
  /// Adds a process that ran after this one.
  void add(const Times& later);
};

Times times_of(const Trace& trace);

/// Most time lost first.
std::vector<TimeShare> rank_kernels(const Both<Times>& times, const KernelGroups& groups);
std::vector<TimeShare> outside_kernels(const Both<Times>& times);

}  // namespace parity::programs
