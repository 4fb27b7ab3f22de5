#include "pairs/device/cuda_gpu.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

}  // namespace

Gpu& built_in_gpu() {
  static auto* const device = new CudaGpu;
  return *device;
}

bool CudaGpu::is_lost() noexcept {
  if (index_ < 0) return false;
  // Only the errors that ruin a context are reported a second time.
  if (cudaDeviceSynchronize() == cudaSuccess) return false;
  return cudaDeviceSynchronize() != cudaSuccess;
}

std::optional<std::string> CudaGpu::why_unavailable(int index) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return concat("no usable GPU: ", cudaGetErrorString(status));
  if (index >= count) return concat("there is no device ", index, " among this machine's ", count);
  return std::nullopt;
}

std::string CudaGpu::runtime_version() { return version_text(CUDART_VERSION); }

void CudaGpu::open(int index) {
  if (index_ == index) return;
  if (index_ >= 0) throw BackendError(concat("device ", index_, " is already in use"));
  check_cuda(cudaSetDevice(index), "selecting the device");
  check_cuda(cudaGetDeviceProperties(&properties_, index), "reading the device's properties");
  check_cuda(cudaDeviceGetCacheConfig(&cache_preference_), "reading the cache preference");
  // A blocking stream is ordered with CUDA's default stream, so its events time work there too.
  check_cuda(cudaStreamCreate(&stream_), "making a stream");
  index_ = index;
}

void CudaGpu::describe(Environment& environment) {
  int driver = 0;
  check_cuda(cudaDriverGetVersion(&driver), "reading the driver's version");
  environment.gpu = properties_.name;
  environment.compute_capability = concat(properties_.major, '.', properties_.minor);
  environment.driver = version_text(driver);
  environment.cuda = runtime_version();
}

void CudaGpu::restore_settings() {
  // Kokkos 3 makes the whole device prefer shared memory, which slows native kernels that use L1.
  check_cuda(cudaDeviceSetCacheConfig(cache_preference_), "restoring the cache preference");
}

std::size_t CudaGpu::free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "reading the free device memory");
  return free;
}

std::shared_ptr<std::byte> CudaGpu::allocate(std::size_t bytes) {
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

void CudaGpu::copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
  check_cuda(cudaStreamSynchronize(stream_), "copying");
}

void CudaGpu::fill(std::byte* memory, std::byte value, std::size_t bytes) {
  check_cuda(cudaMemsetAsync(memory, static_cast<int>(value), bytes, stream_), "filling");
}

bool CudaGpu::holds(const std::byte* memory) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, memory), "asking where a pointer lies");
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
}

}  // namespace parity
