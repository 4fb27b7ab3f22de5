#pragma once

#include <array>
#include <optional>

#include "programs/trace/library/recorder.hpp"

namespace parity::trace {

/// Traces the Views in host memory. Kokkos Tools does not say which of them a kernel can reach, so
/// each is a target of every host kernel.
class HostViews {
 public:
  explicit HostViews(Recorder& recorder) : recorder_(recorder) {}

  void allocate(std::uintptr_t base, std::size_t bytes, std::string_view label);
  void release(std::uintptr_t base);

  /// Steps may nest, or overlap on several threads. The outermost gets all their writes.
  void begin_kernel(const KokkosKernel& kernel);
  void begin_copy(std::uintptr_t destination, std::uintptr_t source, bool fills);
  void end_step();
  void audit_all();

 private:
  /// Kokkos reports the address of a View's header, but the size of its elements. So the last
  /// elements lie past the reported range, where it is safe to write only once a header is seen.
  static constexpr std::size_t header_bytes = 128;
  using Tail = std::array<std::uint32_t, header_bytes / 4>;

  struct Contents {
    std::string label;
    Tail stale{};  ///< what the tail held when it was allocated, which counts as zeros
    bool has_tail = false;
    std::uint64_t quick_hash = 0;
  };

  bool is_active() const;
  void find_headers();
  void begin_step(std::uint32_t kernel, Activity activity, const std::vector<Target>& targets);
  void look(const Look& look);

  Recorder& recorder_;
  Allocations views_;
  std::unordered_map<std::uint32_t, Contents> contents_;
  std::vector<AllocationPointer> new_views_;
  bool has_own_kernels_ = false;
  int depth_ = 0;
  std::vector<Look> due_;
  std::optional<SpanRecord> span_;
};

}  // namespace parity::trace
