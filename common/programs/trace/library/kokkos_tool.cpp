// The Kokkos Tools interface, as Kokkos 3.4 to 5 call it. It is declared here so that the library
// is built without Kokkos and serves any of them.
#include <cstring>
#include <utility>

#include "programs/trace/library/host_steps.hpp"

namespace parity::trace {
namespace {

struct SpaceHandle {
  char name[64];
};

struct ToolSettings {
  bool requires_global_fencing;
};

/// The top byte of a device's number.
enum class Device { serial, openmp, cuda, hip, openmp_target, hpx, threads };

constexpr std::uint64_t on_host = 1;

HostSteps& host_steps(Recorder& recorder) {
  static HostSteps* const steps = [&] {
    recorder.at_exit([&recorder] { host_steps(recorder).release_all(); });
    return new HostSteps(recorder);
  }();
  return *steps;
}

/// The tracer's own pointers would stay in unset slots of the program's next frames, and pass for
/// addresses that its kernels are given.
__attribute__((noinline)) void wipe_dead_stack() {
  std::array<char, 16 << 10> dead;
  explicit_bzero(dead.data(), dead.size());
}

template <class Work>
void record(const Work& work) {
  Recorder* recorder = Recorder::get();
  if (recorder == nullptr) return;
  const std::lock_guard lock(recorder->mutex);
  work(*recorder);
  if (recorder->wants_values()) wipe_dead_stack();
}

bool is_host(const SpaceHandle& space) { return std::string_view(space.name) == "Host"; }

void begin_kernel(const char* label, std::uint32_t device_number, std::uint64_t* handle,
                  bool reduces, const void* frame) {
  const auto device = static_cast<Device>(device_number >> 24);
  *handle = device <= Device::openmp || device == Device::threads ? on_host : 0;
  kokkos_kernels().push_back({label, reduces});
  record([&](Recorder& recorder) {
    if (*handle == on_host) {
      recorder.uses_openmp = recorder.uses_openmp || device == Device::openmp;
      return host_steps(recorder).begin_kernel(kokkos_kernels().back(), frame);
    }
    if (device == Device::cuda) {
      static bool told = false;
      if (recorder.traces_cuda || std::exchange(told, true)) return;
      recorder.log().begin();
      return recorder.log().add_fact("unseen gpu", label);
    }
    recorder.name_untraced(
        "kernels on a Kokkos back end other than CUDA, OpenMP, Threads or Serial");
  });
}

void end_kernel(std::uint64_t handle, const void* frame = nullptr) {
  if (!kokkos_kernels().empty()) kokkos_kernels().pop_back();
  if (handle == on_host) record([=](Recorder& recorder) { host_steps(recorder).end_step(frame); });
}

/// Saves the callers' registers in its frame, since the value's address may be in one of them
/// alone.
__attribute__((noinline)) void end_reduction(std::uint64_t handle) {
  __builtin_unwind_init();
  end_kernel(handle, __builtin_frame_address(0));
  asm volatile("");  // keeps the frame alive until then
}

/// Whether the deep copy that this thread is in goes to the host.
thread_local bool copies_to_host = false;

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int, std::uint64_t, std::uint32_t, void*) {
  record([](Recorder& recorder) {
    recorder.log().add_fact("kokkos", "");
    gpu_hooks().kokkos_started();
  });
}

void kokkosp_finalize_library() {
  record([](Recorder& recorder) { host_steps(recorder).mark_time(Activity::wait); });
}

void kokkosp_declare_metadata(const char* key, const char* value) {
  if (std::string_view(key) != "Kokkos Version") return;
  record([&](Recorder& recorder) { recorder.log().add_fact("kokkos", value); });
}

/// Kokkos would otherwise wait for the device around every kernel, as it does before 3.5.
void kokkosp_request_tool_settings(std::uint32_t, ToolSettings* settings) {
  settings->requires_global_fencing = false;
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t device, std::uint64_t* handle) {
  begin_kernel(label, device, handle, false, __builtin_frame_address(0));
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t device, std::uint64_t* handle) {
  begin_kernel(label, device, handle, true, __builtin_frame_address(0));
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t device, std::uint64_t* handle) {
  begin_kernel(label, device, handle, true, __builtin_frame_address(0));
}
void kokkosp_end_parallel_for(std::uint64_t handle) { end_kernel(handle); }
void kokkosp_end_parallel_reduce(std::uint64_t handle) { end_reduction(handle); }
void kokkosp_end_parallel_scan(std::uint64_t handle) { end_reduction(handle); }

void kokkosp_allocate_data(SpaceHandle space, const char* label, const void* base,
                           std::uint64_t bytes) {
  if (base == nullptr) return;
  record([&](Recorder& recorder) {
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    if (is_host(space)) return host_steps(recorder).allocate(address, bytes, label);
    gpu_hooks().label(address, label);
  });
}

void kokkosp_deallocate_data(SpaceHandle space, const char*, const void* base, std::uint64_t) {
  if (!is_host(space)) return;
  record([&](Recorder& recorder) {
    host_steps(recorder).release(reinterpret_cast<std::uintptr_t>(base));
  });
}

void kokkosp_begin_deep_copy(SpaceHandle to_space, const char*, const void* to, SpaceHandle,
                             const char* from_label, const void* from, std::uint64_t bytes) {
  copies_to_host = is_host(to_space);
  if (!copies_to_host) return;
  record([&](Recorder& recorder) {
    host_steps(recorder).begin_copy(reinterpret_cast<std::uintptr_t>(to),
                                    reinterpret_cast<std::uintptr_t>(from), bytes,
                                    std::string_view(from_label) == "Scalar");
  });
}

void kokkosp_end_deep_copy() {
  if (!copies_to_host) return;
  copies_to_host = false;
  record([](Recorder& recorder) { host_steps(recorder).end_step(); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace parity::trace
