#pragma once

#include "pairs/device/gpu.hpp"
#include "parity/cuda.hpp"

namespace parity {

class CudaGpu final : public Gpu {
 public:
  // In device.cu
  std::optional<std::string> why_unavailable(int index) override;
  std::string runtime_version() override;
  bool is_lost() noexcept override;
  void open(int index) override;
  CUstream_st* stream() override { return stream_; }
  int multiprocessors() override { return properties_.multiProcessorCount; }
  std::size_t cache_bytes() override { return properties_.l2CacheSize; }
  void describe(Environment& environment) override;
  void restore_settings() override;
  std::size_t free_bytes() override;
  std::shared_ptr<std::byte> allocate(std::size_t bytes) override;
  bool holds(const std::byte* memory) override;
  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override;
  void fill(std::byte* memory, std::byte value, std::size_t bytes) override;
  void synchronise() override { check_cuda(cudaDeviceSynchronize(), "a kernel failed"); }
  void check_last_launch() override { check_launch("a launch failed"); }

  // In timer.cu
  void flush_l2() override;
  std::optional<EventSample> time_with_events(const Launch& launch, double patience_ms) override;
  bool is_shared() override;

  // In ceilings.cu
  void measure_ceilings(Environment& environment) override;

 private:
  int index_ = -1;
  cudaDeviceProp properties_{};
  cudaStream_t stream_ = nullptr;
  cudaFuncCache cache_preference_ = cudaFuncCachePreferNone;
};

}  // namespace parity
