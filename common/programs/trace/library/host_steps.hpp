#pragma once

#include "programs/trace/library/own_memory.hpp"
#include "programs/trace/library/view_reach.hpp"

namespace parity::trace {

/// Traces Kokkos's kernels and copies on the host.
class HostSteps {
 public:
  explicit HostSteps(Recorder& recorder)
      : recorder_(recorder), views_(recorder), own_memory_(recorder), reach_(recorder, views_) {}

  void allocate(std::uintptr_t base, std::size_t bytes, std::string_view label);
  void release(std::uintptr_t base);
  void release_all();

  /// Steps may nest, or overlap on several threads. The outermost gets all their writes. `frame`
  /// is where the callers' frames begin.
  void begin_kernel(const KokkosKernel& kernel, const void* frame);
  void begin_copy(std::uintptr_t destination, std::uintptr_t source, std::size_t bytes, bool fills);
  void end_step(const void* frame = nullptr);
  /// Shows that the program was still at work, though it may have launched nothing that is seen.
  void mark_time(Activity activity);

 private:
  struct KernelPast {
    std::uint32_t launches = 0;
    bool has_found_arrays = false;  ///< in its last launch, that are no Views
    bool was_idle = false;
    bool has_written = false;
    bool may_write_elsewhere = false;  ///< in static memory, or on the stack
    std::optional<Stretch> value;
  };
  /// Who reads an array, as far as has been tried.
  struct Readers {
    std::uint32_t writer = none;  ///< `none` for the host
    std::uint64_t hash = 0;       ///< of what that wrote
    std::set<std::uint32_t> writers_read;
    std::set<std::pair<std::uint32_t, std::uint32_t>> tried;  ///< a writer and a reader
  };
  struct Running {
    SpanRecord span;
    bool is_own_kernel = false;
    bool reduces = false;
    bool seeks_arrays = false;
    std::vector<Look> due;
    std::vector<AllocationPointer> watched;
    std::optional<Surroundings> surroundings;
  };

  bool is_active() const;
  void begin_step(std::uint32_t kernel, Activity activity, const std::vector<Target>& targets,
                  const Allocation* source);
  void release(const AllocationPointer& view);
  void audit_all();
  void watch_reads(std::uint32_t kernel);
  void note_reads(std::uint32_t kernel);
  bool look_after_step(std::uint32_t kernel);
  bool adopt_own_memory(const std::vector<Stretch>& changed, KernelPast& past);

  Recorder& recorder_;
  HostViews views_;
  OwnMemory own_memory_;
  ViewReach reach_;
  bool has_own_kernels_ = false;
  int depth_ = 0;
  std::optional<Running> running_;
  std::unordered_map<std::uint32_t, KernelPast> kernels_;
  std::unordered_map<std::uint32_t, Readers> readers_;  ///< by array
  std::set<std::uint32_t> unread_;                      ///< whose last writer has no known reader
};

}  // namespace parity::trace
