// From sm_90, a kernel's blocks can start while the kernel before it still runs, and wait inside.
// That hides the gaps between the short kernels of an iteration.
#pragma once

#include <cuda_runtime.h>

#include "parity/cuda.hpp"

namespace parity::fcm::expert {

/// A kernel that `EarlyLaunch` starts must call this before it touches device memory.
__device__ inline void wait_for_kernel_before() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

template <class... Arguments>
class EarlyLaunch {
 public:
  EarlyLaunch(void (*kernel)(Arguments...), const char* name, int blocks, int threads,
              cudaStream_t stream, bool early)
      : kernel_(kernel), name_(name), config_{dim3(blocks), dim3(threads), 0, stream, nullptr, 0} {
    // Code for an older card does not wait, whatever card it runs on.
    cudaFuncAttributes built{};
    check_cuda(cudaFuncGetAttributes(&built, kernel), name);
    config_.numAttrs = early && built.ptxVersion >= 90 ? 1 : 0;
  }

  void operator()(Arguments... arguments) const {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = config_;
    config.attrs = &early;
    check_cuda(cudaLaunchKernelEx(&config, kernel_, arguments...), name_);
  }

 private:
  void (*kernel_)(Arguments...);
  const char* name_;
  cudaLaunchConfig_t config_;
};

}  // namespace parity::fcm::expert
