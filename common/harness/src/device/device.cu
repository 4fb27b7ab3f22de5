#include "device/gpu.hpp"
#include "parity/cuda.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

struct Device {
  int index = -1;
  cudaDeviceProp properties{};
  cudaStream_t stream = nullptr;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
};

// It lives until the process ends, as the CUDA context does.
Device device;

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

}  // namespace

bool gpu_is_lost() noexcept {
  if (device.index < 0) return false;
  // Only the errors that ruin a context are reported a second time.
  if (cudaDeviceSynchronize() == cudaSuccess) return false;
  return cudaDeviceSynchronize() != cudaSuccess;
}

namespace gpu {

std::optional<std::string> why_unavailable(int index) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return concat("no usable GPU: ", cudaGetErrorString(status));
  if (index >= count) return concat("there is no device ", index, " among this machine's ", count);
  return std::nullopt;
}

std::string runtime_version() { return version_text(CUDART_VERSION); }

void open(int index) {
  if (device.index == index) return;
  if (device.index >= 0) throw BackendError(concat("device ", device.index, " is already in use"));
  check_cuda(cudaSetDevice(index), "selecting the device");
  check_cuda(cudaGetDeviceProperties(&device.properties, index), "reading the device's properties");
  check_cuda(cudaDeviceGetCacheConfig(&device.cache_preference), "reading the cache preference");
  // A blocking stream is ordered with CUDA's default stream, so its events time work there too.
  check_cuda(cudaStreamCreate(&device.stream), "making a stream");
  device.index = index;
}

CUstream_st* stream() { return device.stream; }

int multiprocessors() { return device.properties.multiProcessorCount; }

void describe(Environment& environment) {
  int driver = 0;
  check_cuda(cudaDriverGetVersion(&driver), "reading the driver's version");
  environment.gpu = device.properties.name;
  environment.compute_capability = concat(device.properties.major, '.', device.properties.minor);
  environment.driver = version_text(driver);
  environment.cuda = runtime_version();
}

void restore_settings() {
  // Kokkos 3 makes the whole device prefer shared memory, which slows native kernels that use L1.
  check_cuda(cudaDeviceSetCacheConfig(device.cache_preference), "restoring the cache preference");
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "reading the free device memory");
  return free;
}

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    refuse("too little device memory for a buffer of ", describe_bytes(bytes));
  }
  check_cuda(status, "allocating device memory");
  // A free can only fail with an earlier kernel's error, which has been reported already.
  return {static_cast<std::byte*>(memory), [](std::byte* owned) { cudaFree(owned); }};
}

void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device.stream), "copying");
  check_cuda(cudaStreamSynchronize(device.stream), "copying");
}

void fill(std::byte* memory, std::byte value, std::size_t bytes) {
  check_cuda(cudaMemsetAsync(memory, static_cast<int>(value), bytes, device.stream), "filling");
}

void synchronise() { check_cuda(cudaDeviceSynchronize(), "a kernel failed"); }

void check_last_launch() { check_launch("a launch failed"); }

}  // namespace gpu
}  // namespace parity
