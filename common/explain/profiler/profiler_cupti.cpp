// Records one launch with CUPTI. Its activity records say what the GPU ran, and its callbacks say
// what the host asked for.
#include <cuda_occupancy.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "core/model/kernel_name.hpp"
#include "explain/profiler/profiler.hpp"
#include "explain/profiler/profiler_library.hpp"
#include "parity/error.hpp"

namespace parity {
namespace {

void require_success(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw BackendError(concat(what, ": ", cudaGetErrorString(status)));
}

using namespace profiling;

/// Later versions of these records only add fields at their ends.
using KernelRecord = CUpti_ActivityKernel4;
using CopyRecord = CUpti_ActivityMemcpy;  ///< a memset's has its times in the same place

constexpr CUpti_ActivityKind recorded_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET};

struct Recording {
  Profile counts;
  std::vector<std::pair<std::string, KernelRecord>> launches;
  std::map<std::string, CUfunction> functions;  ///< by symbol
  std::map<std::string, std::string> labels;    ///< by symbol
  std::string latest_label;
};

// CUPTI's buffer callbacks take no argument of ours, and may come from a thread of its own.
std::mutex recording_mutex;
Recording recording;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Kokkos asks for no bytes of level-1 scratch at every team launch, which allocates nothing.
bool asks_for_no_bytes(const CUpti_CallbackData& data) {
  const std::string_view call = data.functionName;
  if (call == "cudaMalloc") {
    return static_cast<const cudaMalloc_v3020_params*>(data.functionParams)->size == 0;
  }
  return contains(call, "cudaMallocAsync") &&
         static_cast<const cudaMallocAsync_v11020_params*>(data.functionParams)->size == 0;
}

bool allocates(std::string_view call) {
  return contains(call, "Malloc") || contains(call, "cuMemAlloc") || contains(call, "HostAlloc");
}

void count_call(const CUpti_CallbackData& data, Profile& counts) {
  if (asks_for_no_bytes(data)) return;
  const std::string_view call = data.functionName;
  const bool waits_implicitly =
      (contains(call, "Memcpy") || contains(call, "Free")) && !contains(call, "Async");
  if (contains(call, "Synchronize") || waits_implicitly) ++counts.synchronisations;
  if (allocates(call)) ++counts.allocations;
}

CUfunction launched_function(const CUpti_CallbackData& call) {
#if CUDA_VERSION >= 11080
  if (contains(call.functionName, "cuLaunchKernelEx")) {
    return static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->f;
  }
#endif
  if (contains(call.functionName, "cuLaunchKernel")) {
    return static_cast<const cuLaunchKernel_params*>(call.functionParams)->f;
  }
  return nullptr;
}

void CUPTIAPI on_call(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
                      const void* data) {
  if (domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  // The runtime calls the driver, and only the outer call counts.
  thread_local int depth = 0;
  thread_local std::chrono::steady_clock::time_point entered;
  const std::lock_guard lock(recording_mutex);
  if (call.callbackSite == CUPTI_API_EXIT) {
    if (depth == 1 && (allocates(call.functionName) || contains(call.functionName, "Free"))) {
      const auto taken = std::chrono::steady_clock::now() - entered;
      recording.counts.allocation_ms += std::chrono::duration<double, std::milli>(taken).count();
    }
    depth = std::max(0, depth - 1);
    return;
  }
  if (depth++ == 0) {
    count_call(call, recording.counts);
    entered = std::chrono::steady_clock::now();
  }
  CUfunction function = launched_function(call);
  if (function != nullptr && call.symbolName != nullptr) {
    recording.functions[call.symbolName] = function;
    if (contains(call.symbolName, "cuda_parallel_launch")) {
      recording.labels.try_emplace(call.symbolName, recording.latest_label);
    }
  }
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = std::size_t{1} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void count_copy(const CopyRecord& copy, Profile& counts) {
  const double ms = 1e-6 * static_cast<double>(copy.end - copy.start);
  ++counts.copies;
  counts.copy_ms += ms;
  if (copy.kind != CUPTI_ACTIVITY_KIND_MEMCPY) return;
  for (const auto across : {CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                            CUPTI_ACTIVITY_MEMCPY_KIND_HTOA, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH}) {
    if (copy.copyKind != across) continue;
    ++counts.host_copies;
    counts.host_copy_ms += ms;
  }
}

/// Since the last call.
std::int64_t records_dropped() {
  std::size_t dropped = 0;
  api().dropped_records(nullptr, 0, &dropped);
  return static_cast<std::int64_t>(dropped);
}

void CUPTIAPI read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t used) {
  const std::lock_guard lock(recording_mutex);
  CUpti_Activity* record = nullptr;
  while (api().next_record(buffer, used, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = *reinterpret_cast<const KernelRecord*>(record);
      // CUPTI leaves the times at 0 if it had no room for them on the device.
      if (kernel.end == 0) ++recording.counts.dropped_records;
      recording.launches.emplace_back(kernel.name != nullptr ? kernel.name : "unnamed", kernel);
    } else {
      count_copy(*reinterpret_cast<const CopyRecord*>(record), recording.counts);
    }
  }
  std::free(buffer);
}

/// CUPTI is attached to the process for as long as this lives.
class Attachment {
 public:
  Attachment() { check_cupti(api().subscribe(&subscriber_, on_call, nullptr)); }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    // Detaching is safe only with the GPU idle and every buffer returned.
    cudaDeviceSynchronize();
    for (const CUpti_ActivityKind kind : recorded_kinds) functions_.disable(kind);
    functions_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    functions_.unsubscribe(subscriber_);
    functions_.detach();
  }

  Recording record(const std::function<void()>& launch) const {
    take_recording();
    check_cupti(functions_.set_buffers(lend_buffer, read_buffer));
    for (const CUpti_ActivityKind kind : recorded_kinds) check_cupti(functions_.enable(kind));
    watch_calls(true);
    launch();
    watch_calls(false);
    require_success(cudaDeviceSynchronize(), "the profiled launch");
    check_cupti(functions_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    Recording recorded = take_recording();
    recorded.counts.dropped_records += records_dropped();
    return recorded;
  }

 private:
  static Recording take_recording() {
    const std::lock_guard lock(recording_mutex);
    return std::exchange(recording, {});
  }

  void watch_calls(bool on) const {
    for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
      check_cupti(functions_.enable_domain(on ? 1 : 0, subscriber_, domain));
    }
  }

  const Functions& functions_ = api();
  CUpti_SubscriberHandle subscriber_ = nullptr;
};

/// The activity record leaves out a frame that fits the context's stack, so ask the driver.
std::int64_t local_bytes_of(CUfunction function) {
  int bytes = 0;
  if (api().function_attribute(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) ==
      CUDA_SUCCESS) {
    return bytes;
  }
#if CUDA_VERSION >= 12000
  // Newer runtimes launch a context-free kernel handle in a function's place.
  const auto function_of = PARITY_IMPORT(driver(), cuKernelGetFunction);
  if (function_of(&function, reinterpret_cast<CUkernel>(function)) == CUDA_SUCCESS) {
    api().function_attribute(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
  }
#endif
  return bytes;
}

double occupancy_of(const KernelRecord& launch, const cudaDeviceProp& device) {
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = device.maxThreadsPerBlock;
  attributes.numRegs = launch.registersPerThread;
  attributes.sharedSizeBytes = launch.staticSharedMemory;
  attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = launch.dynamicSharedMemory;
  cudaOccDeviceState state;
  if (launch.isSharedMemoryCarveoutRequested != 0) {
    state.carveoutConfig = launch.sharedMemoryCarveoutRequested;
  }
  const cudaOccDeviceProp properties(device);
  const int threads = launch.blockX * launch.blockY * launch.blockZ;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state, threads,
                                              launch.dynamicSharedMemory) != CUDA_OCC_SUCCESS) {
    return 0;
  }
  const int warps = (threads + device.warpSize - 1) / device.warpSize;
  return 1.0 * result.activeBlocksPerMultiprocessor * warps * device.warpSize /
         device.maxThreadsPerMultiProcessor;
}

DeviceLimits limits_of(int number, const cudaDeviceProp& device) {
  int clock_khz = 0;
  require_success(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, number),
                  "the clock rate");
  return {device.multiProcessorCount,         clock_khz,
          device.maxThreadsPerMultiProcessor, device.maxBlocksPerMultiProcessor,
          device.regsPerMultiprocessor,       static_cast<int>(device.sharedMemPerMultiprocessor)};
}

/// Kokkos labels a kernel that has none with the name of its type, which the symbol gives better.
std::string name_of_kernel(const std::string& symbol, const std::string& label) {
  const bool is_type =
      contains(label, "__nv_") || contains(label, "lambda") ||
      (label.find_first_of("NZ123456789") == 0 && contains(symbol, label.substr(1, 8)));
  return label.empty() || is_type ? readable_kernel_name(symbol) : label;
}

/// One entry for each kernel, in order of first launch, with the shape of its longest launch.
Profile summarise(Recording recorded) {
  int device_number = 0;
  cudaDeviceProp device{};
  require_success(cudaGetDevice(&device_number), "cudaGetDevice");
  require_success(cudaGetDeviceProperties(&device, device_number), "cudaGetDeviceProperties");
  std::sort(recorded.launches.begin(), recorded.launches.end(),
            [](const auto& a, const auto& b) { return a.second.start < b.second.start; });

  struct Seen {
    std::size_t index;
    double longest_ms;
  };
  std::map<std::string, Seen> seen;
  Profile summary = recorded.counts;
  summary.device = limits_of(device_number, device);
  for (const auto& [symbol, launch] : recorded.launches) {
    const auto [entry, is_new] = seen.try_emplace(symbol, Seen{summary.kernels.size(), -1});
    if (is_new) summary.kernels.emplace_back();
    KernelProfile& kernel = summary.kernels[entry->second.index];
    if (is_new) {
      const auto function = recorded.functions.find(symbol);
      kernel.symbol = symbol;
      kernel.name = name_of_kernel(symbol, recorded.labels[symbol]);
      kernel.registers = launch.registersPerThread;
      kernel.local_bytes = function != recorded.functions.end() ? local_bytes_of(function->second)
                                                                : launch.localMemoryPerThread;
    }
    const double ms = 1e-6 * static_cast<double>(launch.end - launch.start);
    ++summary.launches;
    ++kernel.launches;
    // Kokkos's upload of a large functor moves none of the user's data.
    if (contains(symbol, "launch_constant_memory") && summary.host_copies > 0)
      --summary.host_copies;
    kernel.device_ms += ms;
    if (ms <= entry->second.longest_ms) continue;
    entry->second.longest_ms = ms;
    kernel.grid = {launch.gridX, launch.gridY, launch.gridZ};
    kernel.block = {launch.blockX, launch.blockY, launch.blockZ};
    kernel.shared_bytes = launch.staticSharedMemory + launch.dynamicSharedMemory;
    kernel.occupancy = occupancy_of(launch, device);
  }
  if (summary.host_copies == 0) summary.host_copy_ms = 0;
  return summary;
}

}  // namespace

void label_next_kernels(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
  const std::lock_guard lock(recording_mutex);
  recording.latest_label = label;
}

std::optional<Profile> profile(const std::function<void()>& launch, std::string& why_not) {
  try {
    Recording recorded = Attachment().record(launch);
    return summarise(std::move(recorded));
  } catch (const ProfilerUnavailable& error) {
    why_not = error.what();
    return std::nullopt;
  }
}

}  // namespace parity
