#include <algorithm>
#include <cstdint>

#include "pairs/device/cuda_gpu.hpp"
#include "parity/statistics.hpp"

namespace parity {
namespace {

constexpr int block_size = 256;
// Independent chains hide the latency of the arithmetic pipeline.
constexpr int chains = 8;
constexpr int steps = 8192;

__device__ float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
__device__ double multiply_add(double a, double b, double c) { return fma(a, b, c); }
__device__ std::uint32_t multiply_add(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  return a * b + c;
}

template <class Number>
__global__ void multiply_add_chains(Number* sums, Number addend) {
  Number value[chains];
#pragma unroll
  for (int chain = 0; chain < chains; ++chain) value[chain] = addend * (threadIdx.x + chain) / 512;
#pragma unroll 64
  for (int step = 0; step < steps; ++step) {
    // Squaring keeps the compiler from folding integer steps together.
#pragma unroll
    for (Number& link : value) link = multiply_add(link, link, addend);
  }
  Number sum = 0;
#pragma unroll
  for (const Number link : value) sum += link;
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

/// Billions of `amount` a second, timed as the kernels under test are.
double rate_of(double amount, const Launch& launch) {
  constexpr int repeats = 15;
  constexpr double patience_ms = 20;
  launch();
  std::vector<double> samples;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    gpu().flush_l2();
    if (const auto sample = gpu().time_with_events(launch, patience_ms)) {
      samples.push_back(sample->device_ms);
    }
  }
  // Under a profiler every launch blocks, and there is no ceiling to report.
  return samples.empty() ? 0 : amount / median(samples) / 1e6;
}

template <class Number>
double arithmetic_rate(Number addend) {
  const int blocks = 16 * gpu().multiprocessors();
  const auto sums = gpu().allocate(sizeof(Number) * blocks * block_size);
  return rate_of(2.0 * chains * steps * blocks * block_size, [&] {
    multiply_add_chains<<<blocks, block_size, 0, gpu().stream()>>>(
        reinterpret_cast<Number*>(sums.get()), addend);
    check_launch("multiply_add_chains");
  });
}

double copy_rate() {
  const std::size_t bytes = std::min(std::size_t{1} << 30, gpu().free_bytes() / 4);
  const auto from = gpu().allocate(bytes);
  const auto to = gpu().allocate(bytes);
  gpu().fill(from.get(), std::byte{0x5a}, bytes);
  return rate_of(2.0 * bytes, [&] {
    check_cuda(
        cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, gpu().stream()),
        "measuring copy bandwidth");
  });
}

}  // namespace

void CudaGpu::measure_ceilings(Environment& environment) {
  // Arithmetic goes first, which also raises the clocks of an idle card.
  environment.fp64_gflop_per_s = arithmetic_rate(-0.75);
  environment.fp32_gflop_per_s = arithmetic_rate(-0.75F);
  environment.int32_gop_per_s = arithmetic_rate(std::uint32_t{12345});
  environment.copy_gb_per_s = copy_rate();
}

}  // namespace parity
