// How tuned's range=neighbours rules out most candidates in three instructions each. A particle's
// tag holds its coordinates in 84ths of the cutoff, modulo 256, a byte for each. The sieve passes
// every pair within the cutoff and a few more, and an exact test follows, so it changes no result.
#pragma once

#include "scenarios/particles/contract.hpp"

namespace parity::particles {

/// Candidates that are sifted together, and that one mask covers.
inline constexpr int sift_batch = 8;
inline constexpr int mask_bits = 32;
/// A liquid fills at most two masks in each of nine rows of cells, and hardly ever all 18.
inline constexpr int list_size = 18;
/// Blocks on a multiprocessor. More would leave too little of the L1 cache for the positions.
inline constexpr int resident_lists = 8;
/// Positions that a thread has in flight.
template <class Real>
inline constexpr int partner_batch = sizeof(Real) == 4 ? 4 : 2;
/// Particles that agree on whether to look for periodic images, so that a warp takes one branch.
inline constexpr int agreeing_run = 32;
/// The z of the blanks that fill a list's last batch: far outside the largest box.
template <class Real>
inline constexpr Real nowhere = -0x1p60;

/// x and y are gathered by one load, and z by another. Padding would waste the L1 cache.
template <class Real>
struct alignas(2 * sizeof(Real)) Planar {
  Real x, y;
};

using Tags = Pack<std::uint32_t>;

/// Up to 32 sorted particles in a row, one for each bit of `mask`.
struct alignas(8) Passed {
  std::uint32_t mask;
  int base;  ///< bit 0's particle, less the bias of a float's exponent

  PARITY_FUNCTION static Passed from(int first, std::uint32_t mask) { return {mask, first - 127}; }

  /// Removes and returns the lowest. A float's exponent finds its bit without an intrinsic.
  PARITY_FUNCTION int take() {
    const std::uint32_t lowest = mask & (0 - mask);
    mask ^= lowest;
    return base + (bits_as<int>(static_cast<float>(lowest)) >> 23);
  }
};

/// The bits of a mask, whose bit 0 is the particle `first`, for those from `begin` to `end` but
/// `own`.
PARITY_FUNCTION std::uint32_t wanted_bits(int first, int begin, int end, int own) {
  std::uint32_t bits = end - first < mask_bits ? (1U << (end - first)) - 1 : ~0U;
  if (begin > first) bits &= ~0U << (begin - first);
  const auto own_bit = static_cast<unsigned>(own - first);
  return own_bit < mask_bits ? bits & ~(1U << own_bit) : bits;
}

class Sieve {
 public:
  /// Coordinates in the tags' units, modulo 256, with 24 bits after the point.
  using Fixed = Vector<std::uint32_t>;

  template <class Real>
  explicit Sieve(const Grid<Real>& grid)
      : scale_(units * 0x1p24 / std::sqrt(static_cast<double>(grid.cutoff_squared))),
        box_(fixed(grid.box)),
        // In a narrow box a pair's cells do not tell its nearest image, so everything passes.
        minus_limit_(grid.narrow() ? -(1 << 20) : -limit) {}

  template <class Real>
  PARITY_FUNCTION Fixed fixed(const Vector<Real>& position) const {
    const auto convert = [&](double x) {
      return static_cast<std::uint32_t>(static_cast<std::uint64_t>(x * scale_));
    };
    return {convert(position.x), convert(position.y), convert(position.z)};
  }

  /// Tags are subtracted as words. The second byte stops the borrow from x.
  PARITY_FUNCTION static std::uint32_t tag(const Fixed& at) { return 1U << 8 | bytes_of(at); }

  /// What a particle subtracts from the tags of those in the copy `image` of the box. Half a unit
  /// of z makes up for the borrow from y, on average.
  PARITY_FUNCTION std::uint32_t probe(const Fixed& own, const Vector<int>& image) const {
    return bytes_of({own.x - image.x * box_.x, own.y - image.y * box_.y,
                     own.z - image.z * box_.z - (1U << 23)});
  }

  /// Shifts a bit into `mask` for each of four candidates, the last one first.
  PARITY_FUNCTION std::uint32_t sift(std::uint32_t mask, Tags tags, std::uint32_t probe) const {
    PARITY_UNROLL
    for (int k = Tags::size - 1; k >= 0; --k) {
      const auto apart = bits_as<FourBytes>(tags.element[k] - probe);
      mask = mask << 1 | static_cast<std::uint32_t>(add_dot(minus_limit_, apart, apart)) >> 31;
    }
    return mask;
  }

 private:
  // Any more, and candidates two cutoffs away would wrap round to look near.
  static constexpr double units = 84;
  // A difference is out by under 1 in x and y, and under 1.5 in z.
  static constexpr double slack = 2.1;
  static constexpr int limit = static_cast<int>((units + slack) * (units + slack)) + 2;

  PARITY_FUNCTION static std::uint32_t bytes_of(const Fixed& at) {
    return at.x >> 24 | at.y >> 24 << 16 | at.z >> 24 << 24;
  }

  double scale_;
  Fixed box_;
  int minus_limit_;
};

/// `nearest_image` with no branch, since the threads of a warp have different partners here.
template <class Real>
PARITY_FUNCTION Real selected_image(Real own, Real other, Real box) {
  const Real difference = own - other;
  return (difference > box / 2 ? own - box : own) - (difference < -box / 2 ? other - box : other);
}

/// A particle and its sums.
template <class Real>
struct Particle {
  Vector<Real> own;
  Sums<Real> sums;

  /// The exact test. `sees_images` is whether a partner can lie in another copy of the box.
  template <bool sees_images>
  PARITY_FUNCTION void add_candidate(const Vector<Real>& other, const Grid<Real>& grid) {
    Vector<Real> d = own - other;
    if (sees_images) {
      d = {selected_image(own.x, other.x, grid.box.x), selected_image(own.y, other.y, grid.box.y),
           selected_image(own.z, other.z, grid.box.z)};
    }
    add_if_near(sums, d, grid.cutoff_squared);
  }
};

/// Whether the cell at `place`, or one up to `before` or `after` it, lies on the box's surface.
template <class Real>
PARITY_FUNCTION bool on_surface(const Grid<Real>& grid, const Vector<int>& place, int before = 0,
                                int after = 0) {
  return place.x <= before || place.x + after >= grid.cells.x - 1 || place.y == 0 ||
         place.y == grid.cells.y - 1 || place.z == 0 || place.z == grid.cells.z - 1;
}

}  // namespace parity::particles
