#pragma once

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/cuda/device_variables.hpp"
#include "programs/trace/library/cuda/scanner.hpp"

namespace parity::trace {

/// The arrays of one CUDA context, from their allocation to their release. The context must be
/// current in every call.
class GpuArrays final : public Memory {
 public:
  explicit GpuArrays(Recorder& recorder) : recorder_(recorder), scanner_(recorder) {}
  ~GpuArrays();
  GpuArrays(const GpuArrays&) = delete;
  GpuArrays& operator=(const GpuArrays&) = delete;

  const Allocations& all() const { return arrays_; }
  AllocationPointer at(std::uintptr_t address) const { return allocation_at(arrays_, address); }
  Scanner& scanner() { return scanner_; }

  void allocate(const Call& call);
  /// Null if it is known already.
  AllocationPointer adopt(const DeviceVariable& variable);
  void release(const Call& call);
  /// The driver does not say whose variables go with a module, so all are read before it does.
  void before_unload();
  void after_unload();
  /// After the looks that follow a step.
  void keep_early_states(const std::vector<Look>& looks);
  /// Keeps what a fill is about to wipe out.
  void keep_before_clearing(const AllocationPointer& array);
  /// Looks at every array, waits, and keeps them all.
  void keep_all();
  std::vector<Look> audit_all();

  void label(std::uintptr_t base, std::string_view label);
  /// Whether an upload is the header of a View, which is then left out of the array.
  bool takes_header(const Call& call, Allocation& array);
  /// Leaves out what only Kokkos has used so far, as its own, until `claim` shows otherwise.
  void set_aside();
  bool is_set_aside(const Allocation& array) const { return set_aside_.count(array.number) > 0; }
  void claim(Allocation& array);

  void read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) override;
  void write(const Allocation& array, const char* from) override;
  void look_now(const Look& look) override;

 private:
  void wait_for_steps();

  Recorder& recorder_;
  Scanner scanner_;
  Allocations arrays_;
  std::set<std::uint32_t> set_aside_;
  std::set<std::uintptr_t> untouched_;  ///< by any copy, since their allocation
  /// Each `write` is followed by a look at its array.
  std::optional<Fingerprint> just_written_;
  /// What the variables held, while a module is being unloaded.
  std::map<std::uintptr_t, std::string> variables_;
};

}  // namespace parity::trace
