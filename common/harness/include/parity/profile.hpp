#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace parity {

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
};

/// What one launch did, recorded outside the timed pass.
struct Profile {
  std::vector<KernelProfile> kernels;
  int launches = 0;
  int copies = 0;  ///< memsets included
  int allocations = 0;
  int synchronisations = 0;
};

}  // namespace parity
