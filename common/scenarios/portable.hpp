// What a contract needs so that both sides, and the host, can compile it.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "parity/workspace.hpp"

#ifdef __CUDACC__
#define PARITY_FUNCTION __host__ __device__ inline
#else
#define PARITY_FUNCTION inline
#endif

// Register arrays stay in registers only if their loops are unrolled. But unrolling costs more than
// it saves in a loop of a step or two, or one whose length differs between the threads of a warp.
#ifdef __CUDA_ARCH__
#define PARITY_UNROLL _Pragma("unroll")
#define PARITY_NO_UNROLL _Pragma("unroll 1")
#else
#define PARITY_UNROLL
#define PARITY_NO_UNROLL
#endif

// For a short loop with independent steps, which GCC would otherwise unroll and leave scalar.
#if defined(_OPENMP) && !defined(__CUDA_ARCH__)
#define PARITY_VECTORISE _Pragma("omp simd")
#else
#define PARITY_VECTORISE PARITY_UNROLL
#endif

namespace parity {

/// Elements that move as one wide load or store.
template <class T, int bytes = 16>
struct alignas(bytes) Pack {
  static constexpr int size = bytes / static_cast<int>(sizeof(T));
  T element[size];
};

template <class Integer>
PARITY_FUNCTION constexpr Integer divide_up(Integer count, Integer divisor) {
  return (count + divisor - 1) / divisor;
}

/// C++20's `std::bit_cast`, for kernels too.
template <class To, class From>
PARITY_FUNCTION To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  ::memcpy(&to, &from, sizeof(To));
  return to;
}

using FourBytes = Pack<std::int8_t, 4>;

/// `sum` plus four products. nvcc makes one instruction of this, as it does of `__dp4a`, but does
/// not always see unsigned bytes for what they are.
PARITY_FUNCTION int add_dot(int sum, FourBytes a, FourBytes b) {
  PARITY_UNROLL
  for (int k = 0; k < FourBytes::size; ++k) sum += a.element[k] * b.element[k];
  return sum;
}

/// a * b + c with one rounding. The build never fuses on its own.
PARITY_FUNCTION float fused(float a, float b, float c) { return ::fmaf(a, b, c); }
PARITY_FUNCTION double fused(double a, double b, double c) { return ::fma(a, b, c); }

/// Calls `prepare(float{})` or `prepare(double{})`, as the parameter `precision` says.
template <class Function>
Launch with_precision(const Workspace& workspace, const Function& prepare) {
  return workspace.parameters().precision() == Type::f64 ? prepare(double{}) : prepare(float{});
}

}  // namespace parity
