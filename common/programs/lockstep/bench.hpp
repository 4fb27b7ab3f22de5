// What the parts of lockstep share while they follow one process of B.
#pragma once

#include "programs/lockstep/alignment.hpp"
#include "programs/lockstep/lapses.hpp"

namespace parity::programs {

/// A step of B's, or what its host wrote between two.
struct Move {
  Index kernel = none;  ///< in the plan
  Index step = none;
  Index launch = 0;
  Stretch aim;
};

struct Bench {
  Plan& plan;
  Leader& leader;
  Alignment& alignment;
  Link& b;
  const Repairs& repairs;
  Index rank;
  Index process;
  Observations& seen;
  /// Whether B's host has been handed a wrong value, so that the results will differ whatever
  /// follows.
  bool is_settled = false;
  Lapses lapses{seen.differences};

  const std::string& kernel_name(int side, Index kernel) const {
    return plan.kernels[side][kernel].name;
  }
};

/// Whether something that has failed so often in a row is worth one more try.
inline bool is_worth_trying(std::int64_t failures) {
  return failures < 3 || (failures & (failures - 1)) == 0;
}

}  // namespace parity::programs
