// Takes one rank of A, of its twin and of B through their runs together.
#pragma once

#include "programs/lockstep/observations.hpp"

namespace parity::programs {

struct Doors {
  Both<Door> programs;
  Door twin;
};

/// Returns once the rank's processes have ended, or B has derailed. The plans learn from it.
Observations referee(Doors& doors, Index rank, std::vector<Plan>& plans, const Repairs& repairs,
                     Leader::Settings settings);

}  // namespace parity::programs
