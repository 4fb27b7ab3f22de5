// From samples to ratios, the gate, and the reasons to doubt them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pairs/measure/timing.hpp"

namespace parity {

/// Fills in the times, ratios and gates of `names`, the first of which the others are timed
/// against.
void add_times(const std::vector<std::string>& names, const Turns& turns,
               const std::optional<double>& max_ratio, Result& row);

struct CacheSizes {
  double gpu_bytes = 0;
  double host_bytes = 0;
};

/// Gives each time its share of whichever measured ceiling binds the declared work. A time that
/// the memory cannot have achieved is taken out, with every ratio drawn from it.
void hold_to_ceilings(const Environment& environment, const CacheSizes& caches, Result& row);

/// Says so if only one of a contestant and the baseline copies between host and device.
void compare_host_copies(const std::string& name, const Profile& own, const Profile& baseline,
                         Result& row);

}  // namespace parity
