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
    share,    ///< gives kernels memory that the host can reach too
    unshare,  ///< takes it back
    wait,     ///< for an event, a stream, or else the whole context
    query,    ///< the same, if it succeeds
    record_event,
    follow_event,
    leave_stream,  ///< destroys a stream, or begins to capture it
    expose,        ///< lets something that is no step write at an address
    hold,          ///< makes a stream wait for the host
    unload,
    end_context,
    unsupported,
  };

  Kind kind = Kind::wait;
  /// Never null: the default streams have their own handles.
  CUstream stream = nullptr;
  bool in_stream_order = false;  ///< whether the call names a stream
  bool may_hold_values = false;  ///< for an allocation that only maps memory
  CUevent event = nullptr;
  std::uintptr_t address = 0;  ///< that is written, allocated or released
  std::uintptr_t source = 0;
  std::size_t bytes = 0;    ///< 0 for a copy that is not of one range, or a release of all
  std::size_t spanned = 0;  ///< on the device, by a copy that is not of one range
  const char* what = "";    ///< for the report, if it is not traced

  CUfunction function = nullptr;
  double threads = 0;
  void** arguments = nullptr;
  void** extra = nullptr;

  std::size_t extent() const { return bytes + spanned; }
};

/// Reads a call's parameters. What it returns through pointers is read only if `returned`.
using Decoder = Call (*)(const void* parameters, bool returned);

/// Null for a call that does not matter. One that is not known, but is named like those that write
/// memory, is `unsupported`. `name` may have a suffix for the per-thread stream.
Decoder decoder_for(std::string_view name);
bool is_known_call(std::string_view name);
bool uses_per_thread_stream(std::string_view name);

}  // namespace parity::trace
