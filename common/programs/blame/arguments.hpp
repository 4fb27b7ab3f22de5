#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// A real number, such as a time step, that the host works out anew for the launches of a
/// checkpoint, and that differs between them by enough to explain it.
std::optional<Both<double>> differing_argument(const Lineup& lineup, const Checkpoint& at);

}  // namespace parity::programs
