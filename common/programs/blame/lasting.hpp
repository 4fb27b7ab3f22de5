// Repairs only the differences that last, the earliest first. A repair of one that would heal comes
// at a wrong moment, and can do harm.
#pragma once

#include "programs/blame/trial.hpp"

namespace parity::programs {

/// Nothing differs before the first difference, so if its repair is enough, one run proves it.
/// Gives that run, with no other site.
std::optional<Trial> repair_first_alone(const Experiment& experiment, const Trial& snapped);

struct LastingRepairs {
  std::optional<Trial> agreeing;  ///< with only the sites that it repaired
  /// The earliest whose repair helped, or failing that, changed the results at all.
  std::optional<SiteKey> first_that_matters;
  std::set<SiteKey> harmless;  ///< whose repair changed no result
};

/// Of the sites that differ just as they do in `all_repaired`.
LastingRepairs repair_lasting(const Experiment& experiment, const Trial& snapped,
                              const Differences& all_repaired);

}  // namespace parity::programs
