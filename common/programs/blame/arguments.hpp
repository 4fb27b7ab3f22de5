#pragma once

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// A real number that two launches were given, and that differs by enough to put their arrays
/// `distance` apart. `steps` are by their numbers in the files. On a host, the words of the
/// stack stand for the arguments, and those that differ in `again`, another run of A, are left out.
std::optional<Both<double>> differing_argument(const Both<const Trace*>& traces,
                                               const Both<Index>& steps, Element element,
                                               double distance, const Trace* again = nullptr);

}  // namespace parity::programs
