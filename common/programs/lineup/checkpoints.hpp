#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// The moments at which paired arrays should agree, in order. States that only one side passes
/// through, because it splits a kernel or takes some in another order, lie between them.
std::vector<Checkpoint> find_checkpoints(const Lineup& lineup);

}  // namespace parity::programs
