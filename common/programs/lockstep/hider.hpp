// Spoils some of B's arrays while some of its kernels run, and puts them right after each launch.
// A kernel that is handed a whole mesh can reach every array, and this shows which it uses.
#pragma once

#include "programs/lockstep/door.hpp"
#include "programs/lockstep/plan.hpp"

namespace parity::programs {

struct Hiding {
  std::set<std::string> kernels;
  std::set<std::string> arrays;
};

/// Returns once the rank's processes have ended. They are B's.
void hide_arrays(Door& door, Index rank, std::vector<Plan> plans, const Hiding& hiding);

}  // namespace parity::programs
