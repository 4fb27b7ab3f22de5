// Lennard-Jones forces, 4 (r^-12 - r^-6), between particles that are sorted by cell.
//
// range=neighbours: both variants call `add_pair` for the partners in each `adjacent` cell, z
// slowest and x fastest, and within a cell in input order. So they also agree with each other.
//
// range=cell: direct calls `add_pair` for the cell's other particles in input order. Tuned lets the
// cell's last particle stand in for the particle itself, which leaves population - 1 partners, and
// cuts these into groups of four. It adds the group with the stand-in, then the partners that fill
// no group, singly, then the other groups in rising order.
#pragma once

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::particles {

inline constexpr int group_size = 4;
/// The most particles that a block owns at a time.
inline constexpr int direct_most_threads = 256;
inline constexpr int tuned_tile_size = 128;

template <class T>
struct Vector {
  T x, y, z;
};

template <class Real>
PARITY_FUNCTION Vector<Real> operator-(const Vector<Real>& a, const Vector<Real>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

/// Cell (x, y, z) has the index (z * cells.y + y) * cells.x + x.
template <class Real>
struct Grid {
  Vector<int> cells;
  Vector<Real> box;
  Real cutoff_squared;

  /// With under three cells a side, two cells do not settle which image of a pair is nearest.
  PARITY_FUNCTION bool narrow() const { return cells.x < 3 || cells.y < 3 || cells.z < 3; }
  PARITY_FUNCTION int index(int x, int y, int z) const { return (z * cells.y + y) * cells.x + x; }
  PARITY_FUNCTION Vector<int> place(int cell) const {
    return {cell % cells.x, cell / cells.x % cells.y, cell / cells.x / cells.y};
  }
};

/// A cell along one axis, and the copy of the box (-1, 0 or 1) in which it is adjacent.
struct Adjacent {
  int cell;
  int image;
};

PARITY_FUNCTION int adjacent_count(int cells) { return cells < 3 ? cells : 3; }

/// The k-th distinct cell that is `cell` or touches it.
PARITY_FUNCTION Adjacent adjacent(int cell, int k, int cells) {
  if (cells < 3) return {k, 0};
  const int next = cell + k - 1;
  const int image = next < 0 ? -1 : next == cells ? 1 : 0;
  return {next - image * cells, image};
}

/// The nearest image, with one rounding: a coordinate above half the box loses the box exactly.
template <class Real>
PARITY_FUNCTION Real nearest_image(Real own, Real other, Real box) {
  const Real difference = own - other;
  if (difference > box / 2) return (own - box) - other;
  if (difference < -box / 2) return own - (other - box);
  return difference;
}

template <class Real>
PARITY_FUNCTION Vector<Real> nearest_image(const Vector<Real>& own, const Vector<Real>& other,
                                           const Vector<Real>& box) {
  return {nearest_image(own.x, other.x, box.x), nearest_image(own.y, other.y, box.y),
          nearest_image(own.z, other.z, box.z)};
}

template <class Real>
PARITY_FUNCTION Real squared(const Vector<Real>& d) {
  return fused(d.z, d.z, fused(d.y, d.y, d.x * d.x));
}

/// One particle's sums. Constant factors wait until the end.
template <class Real>
struct Sums {
  Vector<Real> push;  ///< of (r^-14 - r^-8 / 2) times the separation
  Real moment;        ///< of r^-12 - r^-6 / 2
  Real attraction;    ///< of r^-6
  int partners;

  PARITY_FUNCTION Vector<Real> force() const { return {48 * push.x, 48 * push.y, 48 * push.z}; }
  PARITY_FUNCTION Real energy() const { return fused(Real{2}, moment, -attraction); }
  PARITY_FUNCTION Real virial() const { return 24 * moment; }
};

/// One pair at separation d, given r^2 and its reciprocal.
template <class Real>
PARITY_FUNCTION void add_terms(Sums<Real>& sums, const Vector<Real>& d, Real r2, Real inverse) {
  const Real inverse4 = inverse * inverse;
  const Real scale = (inverse4 * inverse4) * fused(inverse4, inverse, Real{-0.5});
  sums.push = {fused(scale, d.x, sums.push.x), fused(scale, d.y, sums.push.y),
               fused(scale, d.z, sums.push.z)};
  sums.moment = fused(scale, r2, sums.moment);
  sums.attraction = fused(inverse4, inverse, sums.attraction);
}

template <class Real>
PARITY_FUNCTION void add_pair(Sums<Real>& sums, const Vector<Real>& d) {
  const Real r2 = squared(d);
  add_terms(sums, d, r2, 1 / r2);
}

/// `add_pair`, and one more partner, if the pair is nearer than the cutoff.
template <class Real>
PARITY_FUNCTION void add_if_near(Sums<Real>& sums, const Vector<Real>& d, Real cutoff_squared) {
  if (squared(d) < cutoff_squared) {
    add_pair(sums, d);
    ++sums.partners;
  }
}

/// Four pairs with one division, since 1 / a = b * (c d) / (a b c d).
template <class Real, class Separation>
PARITY_FUNCTION void add_group(Sums<Real>& sums, const Separation& separation) {
  const Vector<Real> d[group_size] = {separation(0), separation(1), separation(2), separation(3)};
  const Real r2[group_size] = {squared(d[0]), squared(d[1]), squared(d[2]), squared(d[3])};
  const Real front = r2[0] * r2[1];
  const Real back = r2[2] * r2[3];
  const Real inverse = 1 / (front * back);
  const Real front_inverse = inverse * back;
  const Real back_inverse = inverse * front;
  add_terms(sums, d[0], r2[0], front_inverse * r2[1]);
  add_terms(sums, d[1], r2[1], front_inverse * r2[0]);
  add_terms(sums, d[2], r2[2], back_inverse * r2[3]);
  add_terms(sums, d[3], r2[3], back_inverse * r2[2]);
}

inline bool within_cell(const Parameters& parameters) { return parameters.text("range") == "cell"; }

template <class Real>
Grid<Real> grid_of(const Problem& problem) {
  const int* cells = problem.array("cells").data<int>();
  const Real* box = problem.array("sides").data<Real>();
  const auto cutoff = static_cast<Real>(problem.parameters.real("cutoff"));
  return {{cells[0], cells[1], cells[2]}, {box[0], box[1], box[2]}, cutoff * cutoff};
}

/// The parameter `threads`, or enough whole warps for the fullest cell.
int direct_threads(const Problem& problem);

Scenario scenario();
Reference reference(const Problem& problem);

Launch cuda_direct(Workspace& workspace);
Launch cuda_tuned(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);
Launch kokkos_tuned(Workspace& workspace);

}  // namespace parity::particles
