// The first run only snaps. If results differ, repairs are sought that make them agree: of the
// first difference alone, of everything, or of the differences that last.
#pragma once

#include "programs/blame/trials.hpp"

namespace parity::programs {

struct Agreement {
  Trial snapped;
  /// The best that was found. Each site that it lists differs on inputs that are A's.
  Trial repaired;
  Repairs repairs;
  /// Of the first such runs, since later repairs and plans may make differences of their own.
  Differences unrepaired;
  Differences first_repaired;
  std::optional<SiteKey> first_that_matters;
  std::set<SiteKey> harmless;
};

Agreement seek_agreement(Trials& trials);

}  // namespace parity::programs
