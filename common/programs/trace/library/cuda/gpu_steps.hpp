#pragma once

#include "programs/trace/library/cuda/gpu_arrays.hpp"
#include "programs/trace/library/cuda/kernel_arguments.hpp"
#include "programs/trace/library/cuda/mapped_memory.hpp"
#include "programs/trace/library/cuda/stream_order.hpp"

namespace parity::trace {

/// What the tracer knows of a launch before it looks at the arguments.
struct Launch {
  std::uint32_t kernel;
  bool reduces;
  bool is_kokkos_own;
};

/// Traces the launches, copies and fills of one CUDA context, which must be current in every call.
class GpuSteps {
 public:
  GpuSteps(Recorder& recorder, MappedMemory& mapped, DeviceVariables& variables)
      : recorder_(recorder),
        mapped_(mapped),
        variables_(variables),
        arrays_(recorder),
        order_(recorder.log()) {}

  GpuArrays& arrays() { return arrays_; }
  StreamOrder& order() { return order_; }

  void begin_launch(const Call& call, const Launch& launch);
  void begin_copy_or_fill(const Call& call);
  void end_step(const Call& call, bool succeeded);

  /// Something other than a kernel or a copy may write there, as MPI does once it has asked about
  /// an address.
  void expose(std::uintptr_t address);
  /// The stream has been given a host function, or a value to wait for.
  void begin_hold(CUstream stream);

  /// Once Kokkos has made what it needs for itself. Later calls do nothing.
  void kokkos_has_started();
  void forget_modules();

 private:
  void follow(std::uintptr_t address, std::uint32_t word, const Launch& launch,
              std::vector<Target>& targets);
  std::set<std::uintptr_t> pointers_in(const Words& words);
  void note_upload(const Call& call, Allocation* destination);
  void begin_step(const Call& call, std::uint32_t kernel, const std::vector<Target>& targets,
                  bool concurrent, const Allocation* source = nullptr);
  void look(const std::vector<Look>& looks, CUstream stream);
  bool looks_at_all() const;
  bool is_held();
  void find_variables(const Call& call);
  void hand_over_download(const Call& call);

  Recorder& recorder_;
  MappedMemory& mapped_;
  DeviceVariables& variables_;
  GpuArrays arrays_;
  StreamOrder order_;
  KernelArguments arguments_;
  bool kokkos_has_started_ = false;
  /// Pointers that were uploaded to __constant__ or __device__ variables, by the variable's
  /// address.
  std::map<std::uintptr_t, std::set<std::uintptr_t>> in_symbols_;
  /// A functor that Kokkos has uploaded for its next launch.
  Words staged_;
  std::set<CUfunction> launched_;
  CUstream held_stream_ = nullptr;
  CUevent hold_ = nullptr;

  struct Running {
    std::uint32_t kernel;
    std::vector<Look> due;
  };
  std::optional<Running> running_;
};

}  // namespace parity::trace
