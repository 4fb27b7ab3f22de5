#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// A real number that two launches were given, and that differs by enough to put their arrays
/// `distance` apart. `steps` are by their numbers in the files.
std::optional<Both<double>> differing_argument(const Both<const Trace*>& traces,
                                               const Both<Index>& steps, Element element,
                                               double distance);

}  // namespace parity::programs
