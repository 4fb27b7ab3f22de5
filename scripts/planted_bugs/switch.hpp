// Included by the kernels of a copy that holds every planted bug. PARITY_BUG turns one on.
#pragma once

#include <cstdlib>
#include <vector>

#include "parity/workspace.hpp"

#ifdef __CUDACC__
#include "parity/cuda.hpp"
#endif

namespace parity::mutants {

inline const int host_bug = [] {
  const char* number = std::getenv("PARITY_BUG");
  return number == nullptr ? 0 : std::atoi(number);
}();

#ifdef __CUDACC__
// Each source file has a device variable of its own, and a kernel that two files hold may run from
// either, so all of them are set.
static __constant__ int device_bug;
inline std::vector<void (*)()> uploads;
static void upload() { check_cuda(cudaMemcpyToSymbol(device_bug, &host_bug, sizeof(int)), "bug"); }
static const bool listed = (uploads.push_back(upload), true);

inline void turn_on() {
  for (; !uploads.empty(); uploads.pop_back()) uploads.back()();
  check_cuda(cudaDeviceSynchronize(), "bug");
}

__host__ __device__ static inline int is_on(int bug) {
#ifdef __CUDA_ARCH__
  return bug == device_bug ? 1 : 0;
#else
  return bug == host_bug ? 1 : 0;
#endif
}
#else
inline void turn_on() {}
inline int is_on(int bug) { return bug == host_bug ? 1 : 0; }
#endif

}  // namespace parity::mutants
