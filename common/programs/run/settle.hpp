// Asks lockstep whether two programs whose bits differ do so by rounding alone, and if not, why.
#pragma once

#include "programs/run/session.hpp"

namespace parity::programs {

/// Puts the answer in the row, if the comparison leaves the question open.
void settle_in_lockstep(Runner& runner, const Comparison& comparison, const ProgramRequest& request,
                        Result& row);

}  // namespace parity::programs
