// Tilted boxes and open axes, for kernels that know only a periodic orthogonal box. The particles
// are surrounded by copies of themselves, in a box so large that none sees across its edge.
#pragma once

#include <array>
#include <vector>

namespace parity::particles {

using Triple = std::array<double, 3>;
/// The box's three edges. An axis whose edge is zero is open.
using Lattice = std::array<Triple, 3>;

/// The distance between the two faces that an edge joins. Infinite for an open axis.
double width_of(const Lattice& lattice, int axis);

struct Surrounded {
  /// x, y, z of the particles in their order, then of every image that can lie within the cutoff
  /// of one.
  std::vector<double> position;
  std::vector<double> sides;
};

/// Throws InputError if there would be too many images. No width may be zero.
Surrounded surround(const std::vector<double>& position, const Lattice& lattice, double cutoff);

}  // namespace parity::particles
