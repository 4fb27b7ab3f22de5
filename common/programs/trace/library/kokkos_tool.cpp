// The Kokkos Tools interface, as Kokkos 3.4 to 5 call it. It is declared here so that the library
// is built without Kokkos and serves any of them.
#include "programs/trace/library/host_views.hpp"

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

HostViews& host_views(Recorder& recorder) {
  static HostViews* const views = [&] {
    recorder.at_exit([&recorder] { host_views(recorder).audit_all(); });
    return new HostViews(recorder);
  }();
  return *views;
}

template <class Work>
void record(const Work& work) {
  Recorder* recorder = Recorder::get();
  if (recorder == nullptr) return;
  const std::lock_guard lock(recorder->mutex);
  work(*recorder);
}

bool is_host(const SpaceHandle& space) { return std::string_view(space.name) == "Host"; }

void begin_kernel(const char* label, std::uint32_t device_number, std::uint64_t* handle,
                  bool reduces) {
  const auto device = static_cast<Device>(device_number >> 24);
  *handle = device <= Device::openmp || device == Device::threads ? on_host : 0;
  kokkos_kernels().push_back({label, reduces});
  if (device == Device::cuda) return;
  record([&](Recorder& recorder) {
    if (*handle == on_host) return host_views(recorder).begin_kernel(kokkos_kernels().back());
    recorder.name_untraced(
        "kernels on a Kokkos back end other than CUDA, OpenMP, Threads or Serial");
  });
}

void end_kernel(std::uint64_t handle) {
  if (!kokkos_kernels().empty()) kokkos_kernels().pop_back();
  if (handle == on_host) record([](Recorder& recorder) { host_views(recorder).end_step(); });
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

void kokkosp_declare_metadata(const char* key, const char* value) {
  if (std::string_view(key) != "Kokkos Version") return;
  record([&](Recorder& recorder) { recorder.log().add_fact("kokkos", value); });
}

/// Kokkos would otherwise wait for the device around every kernel, as it does before 3.5.
void kokkosp_request_tool_settings(std::uint32_t, ToolSettings* settings) {
  settings->requires_global_fencing = false;
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t device, std::uint64_t* handle) {
  begin_kernel(label, device, handle, false);
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t device, std::uint64_t* handle) {
  begin_kernel(label, device, handle, true);
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t device, std::uint64_t* handle) {
  begin_kernel(label, device, handle, true);
}
void kokkosp_end_parallel_for(std::uint64_t handle) { end_kernel(handle); }
void kokkosp_end_parallel_reduce(std::uint64_t handle) { end_kernel(handle); }
void kokkosp_end_parallel_scan(std::uint64_t handle) { end_kernel(handle); }

void kokkosp_allocate_data(SpaceHandle space, const char* label, const void* base,
                           std::uint64_t bytes) {
  if (base == nullptr) return;
  record([&](Recorder& recorder) {
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    if (is_host(space)) return host_views(recorder).allocate(address, bytes, label);
    gpu_hooks().label(address, label);
  });
}

void kokkosp_deallocate_data(SpaceHandle space, const char*, const void* base, std::uint64_t) {
  if (!is_host(space)) return;
  record([&](Recorder& recorder) {
    host_views(recorder).release(reinterpret_cast<std::uintptr_t>(base));
  });
}

void kokkosp_begin_deep_copy(SpaceHandle to_space, const char*, const void* to, SpaceHandle,
                             const char* from_label, const void* from, std::uint64_t) {
  copies_to_host = is_host(to_space);
  if (!copies_to_host) return;
  record([&](Recorder& recorder) {
    host_views(recorder).begin_copy(reinterpret_cast<std::uintptr_t>(to),
                                    reinterpret_cast<std::uintptr_t>(from),
                                    std::string_view(from_label) == "Scalar");
  });
}

void kokkosp_end_deep_copy() {
  if (!copies_to_host) return;
  copies_to_host = false;
  record([](Recorder& recorder) { host_views(recorder).end_step(); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace parity::trace
