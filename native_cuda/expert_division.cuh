// Correctly rounded division with no test for extreme exponents. These are the steps that nvcc
// writes for `/`, less the branch to its slow path, which keeps divisions from overlapping.
#pragma once

namespace parity {

/// 1 / x, for x from 2^-126 to under 2^126. Below that range it gives NaN or an infinity.
__device__ inline float unchecked_reciprocal(float x) {
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return fmaf(estimate, fmaf(-x, estimate, 1), estimate);
}

/// 1 / x, for x from 2^-1000 to 2^1000.
__device__ inline double unchecked_reciprocal(double x) {
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  // The estimate has only a high word. With a low word of zero, one x in a binade would round
  // wrongly.
  estimate = __hiloint2double(__double2hiint(estimate), __double2hiint(x) + 0x300402);
  const double error = fma(-x, estimate, 1.0);
  estimate = fma(estimate, fma(error, error, error), estimate);
  return fma(estimate, fma(-x, estimate, 1.0), estimate);
}

/// a / b, for 2^-40 <= a <= b <= 2^80.
__device__ inline float unchecked_quotient(float a, float b) {
  const float inverse = unchecked_reciprocal(b);
  const float estimate = a * inverse;
  return fmaf(inverse, fmaf(-b, estimate, a), estimate);
}

}  // namespace parity
