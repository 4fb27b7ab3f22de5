#pragma once

#include <optional>

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/cuda/scanner.hpp"

namespace parity::trace {

/// Traces the arrays of one CUDA context, which must be current in every call.
class GpuArrays {
 public:
  explicit GpuArrays(Recorder& recorder) : recorder_(recorder), scanner_(recorder) {}

  void allocate(const Call& call);
  void release(const Call& call);
  void share(const Call& call) { shared_[call.address] = {call.bytes, call.what}; }
  void unshare(const Call& call) { shared_.erase(call.address); }
  void label(std::uintptr_t base, std::string_view label);
  /// Leaves out what Kokkos allocated for itself before it loaded its tools.
  void drop_kokkos_own();

  void begin_launch(const Call& call, std::uint32_t kernel);
  void begin_copy_or_fill(const Call& call);
  void end_step(const Call& call);

  /// Looks at every array, and waits.
  void settle();
  void forget_functions() { layouts_.clear(); }
  Scanner& scanner() { return scanner_; }

 private:
  /// The place and size of each argument.
  using Layout = std::vector<std::pair<std::size_t, std::size_t>>;
  using Words = std::vector<std::uint64_t>;

  struct Shared {
    std::size_t bytes;
    const char* what;
  };

  const std::optional<Layout>& layout_of(CUfunction function);
  std::optional<Words> arguments_of(const Call& call);
  void record_numbers(std::uint32_t kernel, const Words& arguments);
  void follow(std::uintptr_t address, std::uint32_t word, std::vector<Target>& targets);
  std::set<std::uintptr_t> pointers_in(const Words& words) const;
  void note_upload(const Call& call, Allocation* destination);
  bool takes_header(const Call& call, Allocation& array);
  bool is_shared(std::uintptr_t address) const;
  void begin_step(const Call& call, std::uint32_t kernel, const std::vector<Target>& targets);
  std::vector<Look> audit_all();

  Recorder& recorder_;
  Scanner scanner_;
  Allocations arrays_;
  std::map<std::uintptr_t, Shared> shared_;
  std::unordered_map<CUfunction, std::optional<Layout>> layouts_;
  std::unordered_map<std::uint32_t, Words> last_arguments_;
  /// Pointers that were uploaded to __constant__ or __device__ variables, by the variable's
  /// address.
  std::map<std::uintptr_t, std::set<std::uintptr_t>> in_symbols_;
  /// A functor that Kokkos has uploaded for its next launch.
  Words staged_;
  std::pair<std::uintptr_t, std::string> just_labelled_;
  std::vector<Look> due_;
};

}  // namespace parity::trace
