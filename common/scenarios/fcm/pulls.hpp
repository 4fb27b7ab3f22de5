// Tuned clustering's memberships, with no search for the nearest centre and one division a row.
// A centre's pull on a point is about 2^-48 / d (2^-77 / d in f64), and a membership is
// pull * (1 / the row's sum of pulls).
#pragma once

#include <type_traits>

#include "scenarios/fcm/contract.hpp"

namespace parity::fcm {

/// The most pulls that a row may add.
inline constexpr int most_pulls = 1024;

/// A distance is stretched so that even the least above zero is far over `floor`. For coordinates
/// up to `most_magnitude`, every pull is then a normal number, and so is the reciprocal of any sum.
template <class Real>
struct Pulls {
  static constexpr bool is_f32 = sizeof(Real) == 4;
  static constexpr Real stretch = is_f32 ? 0x1p48 : 0x1p77;
  static constexpr Real floor = is_f32 ? 0x1p-116 : 0x1p-1012;
  static constexpr Real on_centre = 1 / floor;
  static constexpr double most_magnitude = is_f32 ? 0x1p35 : 0x1p468;
};

/// 1 / x within 1.3 roundings, and exact for a power of two. A division gives the same bits
/// everywhere too, but takes more instructions, and a branch that keeps several from overlapping.
template <class Real>
PARITY_FUNCTION Real reciprocal(Real x) {
  // Negating the bits negates the exponent. This offset makes that right to within 5.1%.
  constexpr bool is_f32 = sizeof(Real) == 4;
  using Bits = std::conditional_t<is_f32, std::uint32_t, std::uint64_t>;
  constexpr auto offset = static_cast<Bits>(is_f32 ? 0x7ef311c7 : 0x7fde6238e0000000);
  Real estimate = bits_as<Real>(offset - bits_as<Bits>(x));

  // Each of these steps cubes the error, and the last squares it.
  PARITY_UNROLL
  for (int step = 0; step < (is_f32 ? 1 : 2); ++step) {
    const Real error = fused(-x, estimate, Real{1});
    estimate = fused(estimate, fused(error, error, error), estimate);
  }
  return fused(estimate, fused(-x, estimate, Real{1}), estimate);
}

template <class Real>
PARITY_FUNCTION Real pull_at(Real distance) {
  return reciprocal(fused(distance, Pulls<Real>::stretch, Pulls<Real>::floor));
}

/// Whether a row with this 1 / (sum of pulls) lies on a centre. It then belongs to no other.
template <class Real>
PARITY_FUNCTION bool is_on_centre(Real scale) {
  return scale <= Pulls<Real>::floor;
}

template <class Real>
PARITY_FUNCTION Real pull_on_centre(Real pull) {
  return pull < Pulls<Real>::on_centre ? 0 : pull;
}

}  // namespace parity::fcm
