// The driver calls that matter to a trace, reduced to one form.
#pragma once

#include <string_view>

#include "programs/trace/library/cuda/api.hpp"

namespace parity::trace {

struct Call {
  enum class Kind {
    launch,
    launch_graph,
    copy,
    fill,
    allocate,
    release,
    share,    ///< gives kernels memory that is not traced
    unshare,  ///< takes it back
    wait,
    leave_stream,  ///< destroys a stream, or begins to capture it
    unload,
    end_context,
    unsupported,
  };

  Kind kind = Kind::wait;
  /// Never null: the default streams have their own handles.
  CUstream stream = nullptr;
  bool in_stream_order = false;  ///< for an allocation or a release
  std::uintptr_t address = 0;    ///< that is written, allocated or released
  std::uintptr_t source = 0;
  std::size_t bytes = 0;  ///< 0 for a copy that is not of one range
  const char* what = "";  ///< for the report, if it is not traced

  CUfunction function = nullptr;
  double threads = 0;
  void** arguments = nullptr;
  void** extra = nullptr;
};

/// Reads a call's parameters. What it returns through pointers is read only if `returned`.
using Decoder = Call (*)(const void* parameters, bool returned);

/// Null for a call that does not matter. `name` may have a suffix for the per-thread stream.
Decoder decoder_for(std::string_view name);
bool uses_per_thread_stream(std::string_view name);

}  // namespace parity::trace
