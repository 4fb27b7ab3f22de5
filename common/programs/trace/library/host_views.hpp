#pragma once

#include <utility>

#include "programs/trace/library/host_memory.hpp"

namespace parity::trace {

/// The Views in host memory, from their allocation to their release.
class HostViews {
 public:
  explicit HostViews(Recorder& recorder) : recorder_(recorder), memory_(recorder) {}

  void allocate(std::uintptr_t base, std::size_t bytes, std::string_view label);
  /// The live ones. Call it only between kernels, when each new View has its header.
  const Allocations& all();
  double bytes() const { return bytes_; }
  /// Those that are new since the last call, which the host may have filled.
  std::set<AllocationPointer> take_newest() { return std::exchange(newest_, {}); }
  /// With `keeps`, what it holds may be a result.
  void release(std::uintptr_t base, bool keeps);

 private:
  struct NewView {
    AllocationPointer view;
    std::string label;
    std::string tail;
  };

  Recorder& recorder_;
  HostMemory memory_;
  Allocations views_;
  std::vector<NewView> new_views_;
  std::set<AllocationPointer> newest_;
  double bytes_ = 0;
};

}  // namespace parity::trace
