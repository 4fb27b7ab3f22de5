// CUPTI's functions. The library is loaded on first use, so the program runs where it is missing.
#pragma once

#include <cupti.h>
#include <dlfcn.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "core/build_facts.hpp"
#include "parity/error.hpp"

namespace parity::profiling {

struct ProfilerUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The first of `paths` that loads. It is never closed, since the driver keeps pointers into it.
inline void* open_library(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw ProfilerUnavailable(concat(paths.front(), " could not be loaded (", dlerror(),
                                   "); add its folder to LD_LIBRARY_PATH"));
}

inline void* cupti() {
  const std::string soname = concat("libcupti.so.", CUDA_VERSION / 1000);
  static void* const library =
      open_library({soname, PARITY_CUPTI_DIR "/" + soname, PARITY_CUPTI_DIR "/libcupti.so"});
  return library;
}

inline void* driver() {
  static void* const library = open_library({"libcuda.so.1"});
  return library;
}

#define PARITY_IMPORT(library, function) \
  reinterpret_cast<decltype(&(function))>(find(library, #function))

inline void* find(void* library, const char* function) {
  void* address = dlsym(library, function);
  if (address == nullptr) throw ProfilerUnavailable(concat("the installed CUDA lacks ", function));
  return address;
}

/// Imported together, so that no callback or destructor can meet a missing one.
struct Functions {
  decltype(&cuptiGetResultString) describe = PARITY_IMPORT(cupti(), cuptiGetResultString);
  decltype(&cuptiSubscribe) subscribe = PARITY_IMPORT(cupti(), cuptiSubscribe);
  decltype(&cuptiUnsubscribe) unsubscribe = PARITY_IMPORT(cupti(), cuptiUnsubscribe);
  decltype(&cuptiEnableDomain) enable_domain = PARITY_IMPORT(cupti(), cuptiEnableDomain);
  decltype(&cuptiActivityRegisterCallbacks) set_buffers =
      PARITY_IMPORT(cupti(), cuptiActivityRegisterCallbacks);
  decltype(&cuptiActivityEnable) enable = PARITY_IMPORT(cupti(), cuptiActivityEnable);
  decltype(&cuptiActivityDisable) disable = PARITY_IMPORT(cupti(), cuptiActivityDisable);
  decltype(&cuptiActivityFlushAll) flush = PARITY_IMPORT(cupti(), cuptiActivityFlushAll);
  decltype(&cuptiActivityGetNextRecord) next_record =
      PARITY_IMPORT(cupti(), cuptiActivityGetNextRecord);
  decltype(&cuptiActivityGetNumDroppedRecords) dropped_records =
      PARITY_IMPORT(cupti(), cuptiActivityGetNumDroppedRecords);
  decltype(&cuptiFinalize) detach = PARITY_IMPORT(cupti(), cuptiFinalize);
  decltype(&cuFuncGetAttribute) function_attribute = PARITY_IMPORT(driver(), cuFuncGetAttribute);
};

inline const Functions& api() {
  static const Functions functions;
  return functions;
}

inline void check_cupti(CUptiResult status) {
  if (status == CUPTI_SUCCESS) return;
  const char* cause = "an unknown error";
  api().describe(status, &cause);
  throw ProfilerUnavailable(concat("CUPTI reports ", cause, "; is another profiler attached?"));
}

}  // namespace parity::profiling
