// The driver and CUPTI, loaded at run time so that the library also loads where there is no GPU.
#pragma once

#include <cuda.h>
#include <cupti.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>

#include "core/build_facts.hpp"

namespace parity::trace {

/// The name is expanded first, since cuda.h maps many of them to a later version.
#define PARITY_QUOTE(name) #name
// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name.
#define PARITY_FUNCTION(library, name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(library, PARITY_QUOTE(name)))
// NOLINTEND(bugprone-macro-parentheses)

/// Throws std::runtime_error if a library or a function is missing.
class Api {
  static void* open(std::initializer_list<std::string> paths) {
    for (const std::string& path : paths) {
      if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    }
    throw std::runtime_error(
        *paths.begin() +
        " could not be loaded; install CUPTI, which comes with the CUDA Toolkit, and add "
        "its folder to LD_LIBRARY_PATH");
  }
  static void* find(void* library, const char* name) {
    if (void* address = dlsym(library, name)) return address;
    throw std::runtime_error(std::string("the installed CUDA lacks ") + name);
  }

  /// The one for the driver's major version serves best, and an older one often does.
  static void* open_cupti(void* driver) {
    int version = CUDA_VERSION;
    reinterpret_cast<decltype(&::cuDriverGetVersion)>(find(driver, "cuDriverGetVersion"))(&version);
    const std::string own = "libcupti.so." + std::to_string(version / 1000);
    const std::string toolkit = PARITY_CUPTI_DIR "/";
    return open({own, toolkit + own, "libcupti.so.13", "libcupti.so.12", toolkit + "libcupti.so"});
  }

  void* driver_ = open({"libcuda.so.1"});
  void* cupti_ = open_cupti(driver_);

 public:
  PARITY_FUNCTION(cupti_, cuptiActivityEnable);
  PARITY_FUNCTION(cupti_, cuptiActivityFlushAll);
  PARITY_FUNCTION(cupti_, cuptiActivityGetNextRecord);
  PARITY_FUNCTION(cupti_, cuptiActivityGetNumDroppedRecords);
  PARITY_FUNCTION(cupti_, cuptiActivityRegisterCallbacks);
  PARITY_FUNCTION(cupti_, cuptiEnableCallback);
  PARITY_FUNCTION(cupti_, cuptiGetCallbackName);
  PARITY_FUNCTION(cupti_, cuptiGetResultString);
  PARITY_FUNCTION(cupti_, cuptiGetTimestamp);
  PARITY_FUNCTION(cupti_, cuptiSubscribe);

  PARITY_FUNCTION(driver_, cuCtxGetDevice);
  PARITY_FUNCTION(driver_, cuCtxPopCurrent);
  PARITY_FUNCTION(driver_, cuCtxPushCurrent);
  PARITY_FUNCTION(driver_, cuCtxSynchronize);
  PARITY_FUNCTION(driver_, cuDeviceGetAttribute);
  PARITY_FUNCTION(driver_, cuDeviceGetName);
  PARITY_FUNCTION(driver_, cuDriverGetVersion);
  PARITY_FUNCTION(driver_, cuEventCreate);
  PARITY_FUNCTION(driver_, cuEventQuery);
  PARITY_FUNCTION(driver_, cuEventRecord);
  PARITY_FUNCTION(driver_, cuFuncGetModule);
  PARITY_FUNCTION(driver_, cuGetErrorString);
  PARITY_FUNCTION(driver_, cuKernelGetFunction);
  PARITY_FUNCTION(driver_, cuLaunchKernel);
  PARITY_FUNCTION(driver_, cuMemAlloc);
  PARITY_FUNCTION(driver_, cuMemHostAlloc);
  PARITY_FUNCTION(driver_, cuMemHostGetDevicePointer);
  PARITY_FUNCTION(driver_, cuMemcpyDtoHAsync);
  PARITY_FUNCTION(driver_, cuMemcpyHtoDAsync);
  PARITY_FUNCTION(driver_, cuMemsetD8Async);
  PARITY_FUNCTION(driver_, cuModuleGetFunction);
  PARITY_FUNCTION(driver_, cuModuleGetGlobal);
  PARITY_FUNCTION(driver_, cuModuleLoadData);
  PARITY_FUNCTION(driver_, cuPointerGetAttribute);
  PARITY_FUNCTION(driver_, cuStreamCreate);
  PARITY_FUNCTION(driver_, cuStreamGetFlags);
  PARITY_FUNCTION(driver_, cuStreamIsCapturing);
  PARITY_FUNCTION(driver_, cuStreamQuery);
  PARITY_FUNCTION(driver_, cuStreamSynchronize);
  PARITY_FUNCTION(driver_, cuStreamWaitEvent);
  PARITY_FUNCTION(driver_, cuThreadExchangeStreamCaptureMode);

  /// The place and size of a kernel's argument. Null before the driver of CUDA 12.4.
  using ArgumentInfo = CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*);
  ArgumentInfo function_argument =
      reinterpret_cast<ArgumentInfo>(dlsym(driver_, "cuFuncGetParamInfo"));
  /// The same for the context-free handle that newer runtimes launch in a function's place.
  ArgumentInfo kernel_argument =
      reinterpret_cast<ArgumentInfo>(dlsym(driver_, "cuKernelGetParamInfo"));

  void check(CUresult status) const {
    if (status == CUDA_SUCCESS) return;
    const char* cause = nullptr;
    cuGetErrorString(status, &cause);
    throw std::runtime_error(std::string("CUDA reports: ") +
                             (cause != nullptr ? cause : "an error"));
  }
  void check(CUptiResult status) const {
    if (status == CUPTI_SUCCESS) return;
    const char* cause = "an error";
    cuptiGetResultString(status, &cause);
    throw std::runtime_error(std::string("CUPTI reports ") + cause +
                             "; is another profiler attached?");
  }
};

#undef PARITY_FUNCTION
#undef PARITY_QUOTE

inline const Api& api() {
  static const Api* const loaded = new Api;
  return *loaded;
}

}  // namespace parity::trace
