// Disturbs all that one rank's kernels write, and never puts it right. Where the program then ends
// shows the most that rounding could do to it.
#pragma once

#include "programs/lockstep/door.hpp"
#include "programs/lockstep/plan.hpp"

namespace parity::programs {

/// Returns once the rank's processes have ended. They are A's.
void disturb_freely(Door& door, Index rank, std::vector<Plan> plans);

}  // namespace parity::programs
