// Which Views a host kernel can write. Kokkos does not say, and looking at all of them after every
// launch costs far more than the launches.
#pragma once

#include "programs/trace/library/host_views.hpp"
#include "programs/trace/library/surroundings.hpp"

namespace parity::trace {

class ViewReach {
 public:
  ViewReach(const Recorder& recorder, HostViews& views) : recorder_(recorder), views_(views) {}

  /// Whether the launch's surroundings must be searched more than one pointer deep.
  bool wants_depth(std::uint32_t kernel);
  /// The Views to look at around a launch. `is_own` unless the kernel is Kokkos's.
  std::vector<Target> targets(std::uint32_t kernel, bool is_own, const Surroundings& surroundings);
  void note_write(std::uint32_t kernel, const AllocationPointer& view);
  /// An audit has found it changed, by something that is not known.
  void note_stray_write(const AllocationPointer& view) { astray_.insert(view); }
  void end_launch(std::uint32_t kernel, bool has_written);
  void forget(const AllocationPointer& view);

 private:
  struct Past {
    std::uint64_t launches = 0;
    std::uint64_t idle_launches = 0;
    bool is_due_for_all = true;
    bool writes_hidden = false;  ///< Views that the frames do not point to
    std::set<std::uint32_t> hidden;
  };

  const Recorder& recorder_;
  HostViews& views_;
  std::unordered_map<std::uint32_t, Past> kernels_;
  std::set<AllocationPointer> in_sight_;  ///< of the running launch
  std::set<AllocationPointer> astray_;
  std::map<std::uint32_t, AllocationPointer> ever_hidden_;
  /// The bytes that may still be spent on looks at every View.
  double credit_ = 1U << 30;
};

}  // namespace parity::trace
