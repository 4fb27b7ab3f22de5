// Optional helpers for the CUDA side of a pair.
#pragma once

#include <cuda_runtime_api.h>

#include "parity/error.hpp"
#include "parity/workspace.hpp"

namespace parity {

/// Throws BackendError unless `status` is success.
inline void check_cuda(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw BackendError(concat(what, ": ", cudaGetErrorString(status)));
}

/// Call straight after a `<<<...>>>` launch.
inline void check_launch(const char* kernel) { check_cuda(cudaGetLastError(), kernel); }

}  // namespace parity
