// Pairs whose Kokkos side has one planted cause, and beside it a decoy: a difference from the CUDA
// side that does no harm. The repaired twin keeps the decoy. Each pair is named after its cause.
#pragma once

#include <Kokkos_Core.hpp>

#include <string>
#include <vector>

namespace planted {

template <class T>
struct Job {
  const T* x;
  T* y;
  T* spare;  ///< working memory
  Kokkos::Cuda space;
  int one;  ///< which the compiler does not know
};

template <class T>
struct Plant {
  using Body = void (*)(const Job<T>&);

  std::string name;
  Body cuda;
  Body planted;
  Body repaired;
  int outputs = 0;  ///< of a slow pair: the elements of `y` that it writes
};

/// The slow pairs work on integers, so that every order gives the same result.
using Slow = Job<unsigned>;
inline constexpr int slow_side = 8192;
inline constexpr int slow_size = slow_side * slow_side;
std::vector<Plant<unsigned>> slow_launches();
std::vector<Plant<unsigned>> slow_code();

inline constexpr int differing_side = 512;
std::vector<Plant<float>> differing_floats();
std::vector<Plant<double>> differing_doubles();

template <class Body>
__global__ void each_thread(int count, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

/// A CUDA kernel with a thread for each index, in blocks of 256.
template <class T, class Body>
void cuda_for(const Job<T>& job, int count, const Body& body) {
  each_thread<<<(count + 255) / 256, 256, 0, job.space.cuda_stream()>>>(count, body);
}

template <class... Traits, class T>
auto range(const Job<T>& job, int count) {
  return Kokkos::RangePolicy<Kokkos::Cuda, Traits...>(job.space, 0, count);
}

using Teams = Kokkos::TeamPolicy<Kokkos::Cuda>;
using Team = Teams::member_type;

template <class T>
void zero_outputs(const Job<T>& job, int count) {
  cudaMemsetAsync(job.y, 0, count * sizeof(T), job.space.cuda_stream());
}

/// A chain of steps that no compiler can shorten.
KOKKOS_INLINE_FUNCTION unsigned stir(unsigned value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = value * value + 12345;
  return value;
}

/// A decoy: a private array, a division and a compare-and-swap loop, none of which ever runs.
KOKKOS_INLINE_FUNCTION void dead_code(int one, unsigned* y) {
  if (one == 1) return;
  unsigned table[16];
  for (int k = 0; k < 16; ++k) table[k] = y[k];
  table[y[0] % 16] /= one;
  while (Kokkos::atomic_compare_exchange(y, table[one % 16], 0U) != 0) continue;
}

/// A decoy: one more kernel, of a microsecond.
/// Rows that share no kernel are counted in one run, so each may ask for a copy of its own.
template <class Copy = void, class T>
void tiny_kernel(const Job<T>& job) {
  T* spare = job.spare;
  Kokkos::parallel_for(
      "tiny", range(job, 1), KOKKOS_LAMBDA(int) { spare[0] = 0; });
}

}  // namespace planted
