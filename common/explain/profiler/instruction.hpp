#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "parity/profile.hpp"

namespace parity {

/// One line of a kernel's machine code, and what was counted at it, if anything was.
struct Instruction {
  std::uint64_t address = 0;
  std::string text;  ///< such as "@P0 LDG.E.64 R2, desc[UR4][R2.64]"
  double warps = 0;
  double threads = 0;
  double enabled_threads = 0;  ///< those whose predicate was true
  double sectors = 0;
  double ideal_sectors = 0;
  double wavefronts = 0;
  double ideal_wavefronts = 0;
  Tally stalls;  ///< samples, by NVIDIA's name for the reason
};

using Listing = std::vector<Instruction>;
/// By mangled symbol.
using Listings = std::map<std::string, Listing>;

}  // namespace parity
