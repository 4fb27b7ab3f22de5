// What Parity means by rounding, for pairs and programs alike.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace parity {

inline constexpr int float_digits = std::numeric_limits<float>::digits;
inline constexpr int double_digits = std::numeric_limits<double>::digits;
/// For a kernel whose sums are of unknown length.
inline constexpr double many_terms = 1 << 20;

/// The spacing of the values near 1, for a significand of `digits` bits. Integers have 0 digits.
inline double last_bit(int digits) { return digits == 0 ? 0 : std::ldexp(1, 1 - digits); }

/// The largest relative distance that one kernel's rounding explains. Maths libraries and short
/// sums differ by tens of last bits, and long sums by the root of their length. A double is given
/// more, since the smallest mistake in one, a float literal, is still far larger.
inline double rounding_limit(int digits, double terms = many_terms) {
  const double last_bits = digits > float_digits ? 256 : 32;
  return last_bits * last_bit(digits) * std::max(1.0, std::sqrt(terms) / 64);
}

/// The most by which a value is disturbed, relative to itself, to see how its rounding is
/// magnified. It is far more than a last bit, so that a branch that it tips does not pass for that.
inline double disturbance(int digits) {
  return digits > float_digits ? 0x1p-31 : digits > 0 ? 0x1p-14 : 0;
}

/// What rounding can grow to under the root of a difference that cancels: half of the digits.
inline double root_limit(int digits) { return 4 * std::sqrt(last_bit(digits)); }

/// How far a sum can drift if its terms are alike, and so all round the same way.
inline double worst_drift(int digits, double terms) {
  return std::max(rounding_limit(digits, terms), terms * last_bit(digits) / 4);
}

/// The same, but only as far as no float literal or temporary could do it too.
inline double sum_limit(int digits, double terms) {
  return std::max(rounding_limit(digits, terms),
                  std::min(worst_drift(digits, terms), last_bit(float_digits) / 128));
}

}  // namespace parity
