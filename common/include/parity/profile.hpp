// What --explain observed of one contestant. Causes are worked out from this alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parity/mismatch.hpp"

namespace parity {

/// A number for each class of instruction, or for each reason to stall. docs/explain.md lists them.
using Tally = std::map<std::string, double>;

/// What the hardware counted in a kernel's first launch.
struct Counters {
  Tally by_warps;      ///< instructions executed
  Tally by_threads;    ///< the same, once for each active lane
  Tally stalls;        ///< the share of the warps' time
  double sectors = 0;  ///< of 32 bytes, asked of global memory
  double ideal_sectors = 0;
  double wavefronts = 0;  ///< passes through shared memory
  double ideal_wavefronts = 0;
  double threads = 0;
  /// At the access that asks for most sectors: the most threads that get there, and its mean lanes.
  double working_threads = 0;
  double active_lanes = 0;
};

// NOLINTBEGIN(readability-redundant-member-init): lets callers leave these out.

/// One kernel as the profiler saw it.
struct KernelProfile {
  std::string name;
  int launches = 0;
  std::vector<std::int64_t> grid;
  std::vector<std::int64_t> block;
  int registers = 0;
  std::int64_t local_bytes = 0;   ///< per thread: spills and stack
  std::int64_t shared_bytes = 0;  ///< per block, static and dynamic
  double occupancy = 0;           ///< resident warps that the resources allow, as a fraction
  double device_ms = 0;           ///< summed over its launches
  std::string symbol = {};        ///< mangled
  Tally code = {};                ///< instructions in its machine code; empty if that was not read
  std::optional<Counters> counters = {};
};

struct DeviceLimits {
  int multiprocessors = 0;
  int clock_khz = 0;
  /// What one multiprocessor can hold.
  int threads = 0;
  int blocks = 0;
  int registers = 0;
  int shared_bytes = 0;
};

/// What one launch did, recorded outside the timed pass.
struct Profile {
  std::vector<KernelProfile> kernels;
  int launches = 0;
  int copies = 0;  ///< memsets included
  int allocations = 0;
  int synchronisations = 0;
  int host_copies = 0;  ///< of `copies`, those between host and device
  double host_copy_ms = 0;
  double copy_ms = 0;        ///< the device's time in all `copies`
  double allocation_ms = 0;  ///< the host's time in calls that allocate or free
  /// Records that the profiler lost. If there are any, every other figure may be too low.
  std::int64_t dropped_records = 0;
  std::optional<DeviceLimits> device = {};
  /// Why "machine code" or "counters" could not be read.
  std::map<std::string, std::string> unseen = {};
};

// NOLINTEND(readability-redundant-member-init)

/// How a contestant's outputs change between its own runs.
struct Repeats {
  /// With all of its memory the same before each run.
  std::optional<Mismatch> scatter;
  /// With other bytes in the memory that it is not meant to read. Only looked for if none scatter.
  std::optional<Mismatch> with_other_poison;
};

}  // namespace parity
