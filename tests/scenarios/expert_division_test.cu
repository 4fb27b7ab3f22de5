#include "native_cuda/expert_division.cuh"

#include <cuda_runtime.h>

#include "tests/support.hpp"

namespace parity::testing {
namespace {

__device__ unsigned long long wrong_divisions;

/// The float 2^exponent * (1 + fraction / 2^23).
__device__ float float_of(int exponent, unsigned fraction) {
  return __uint_as_float((exponent + 127) << 23 | (fraction & 0x7fffff));
}

__global__ void count_wrong_divisions() {
  const unsigned fraction = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned wrong = isfinite(unchecked_reciprocal(__uint_as_float(fraction))) ? 1 : 0;
  for (int exponent = -126; exponent < 126; ++exponent) {
    const float x = float_of(exponent, fraction);
    wrong += unchecked_reciprocal(x) != __frcp_rn(x) ? 1 : 0;
  }
  unsigned scrambled = fraction;
  for (int low = -40; low < 80; ++low) {
    for (int high = 79; high >= low; high -= 7) {
      scrambled = scrambled * 1664525 + 1013904223;
      const float a = float_of(low, scrambled >> 9);
      const float b = fmaxf(a, float_of(high, fraction));
      wrong += unchecked_quotient(a, b) != __fdiv_rn(a, b) ? 1 : 0;
    }
  }
  // Doubles at random, and those nearest to a power of two on either side.
  for (int exponent = -1000; exponent < 1000; exponent += 37) {
    scrambled = scrambled * 1664525 + 1013904223;
    const int high = (exponent + 1023) << 20;
    const double divisors[] = {__hiloint2double(high + (fraction >> 3), scrambled),
                               __hiloint2double(high, fraction),
                               __hiloint2double(high + 0xfffff, ~fraction)};
    for (const double x : divisors) {
      wrong += unchecked_reciprocal(x) != __drcp_rn(x) ? 1 : 0;
    }
  }
  if (wrong > 0) atomicAdd(&wrong_divisions, wrong);
}

TEST(ExpertDivision, IsCorrectlyRounded) {
  if (const auto reason = start_backend("cuda")) return skip_without_gpu(*reason);
  constexpr int threads = 256;
  count_wrong_divisions<<<(1 << 23) / threads, threads>>>();
  ASSERT_EQ(cudaGetLastError(), cudaSuccess);
  unsigned long long wrong = 1;
  ASSERT_EQ(cudaMemcpyFromSymbol(&wrong, wrong_divisions, sizeof(wrong)), cudaSuccess);
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace parity::testing
