#pragma once

#include "programs/blame/inputs.hpp"

namespace parity::programs {

/// Leaves a needed repair confirmed only if it has no other reading, and puts the likeliest first.
void weigh_and_order(std::vector<Difference>& culprits, const Trial& snapped, InputFinder& inputs);

}  // namespace parity::programs
