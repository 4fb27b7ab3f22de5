// How a large candidate is ruled out by one addition.
//
// If d divides n, then n / d is known modulo a turn's length: it is n times the inverse of d's
// spoke. So (n / d - that residue) / turn_length, which is d's phase, is a whole number. Over a few
// neighbouring spokes and 32 turns, the phase is close to a term for the spoke plus one for the
// turn.
#pragma once

#include "scenarios/factor/contract.hpp"

namespace parity::factor {

/// A turn of the wheel is this many consecutive integers: 2 * 3 * 5 * 7 * 11.
inline constexpr std::uint32_t turn_length = 2310;
inline constexpr int series_turns = 32;
inline constexpr std::uint32_t series_length = series_turns * turn_length;
/// The tolerance holds for candidates from here up.
inline constexpr std::uint32_t least_in_series = 1U << 27;

/// What all of a number's series share.
struct Dividend {
  double scaled;          ///< n / turn_length, in 2^32nds
  std::uint32_t residue;  ///< its fraction, to the nearest

  PARITY_FUNCTION explicit Dividend(Number n)
      : scaled(static_cast<double>(n) * (0x1p32 / turn_length)),
        residue(static_cast<std::uint32_t>(
            ::rint(static_cast<double>(n % turn_length) * (0x1p32 / turn_length)))) {}
};

/// Phases in 2^32nds, modulo 1, of the candidates start + spoke + turn * turn_length. For a
/// divisor, of_spoke + of_turn lies between 0 and `width`.
class Series {
 public:
  /// For the spokes from `lowest` to `highest`. `start` is a multiple of turn_length.
  PARITY_FUNCTION Series(const Dividend& n, std::uint32_t start, int lowest, int highest)
      : residue_(n.residue) {
    const int middle = (lowest + highest) / 2;
    const double reciprocal = 1 / (static_cast<double>(start) + (middle + half * length));
    const double phase = n.scaled * reciprocal;
    const double slope = phase * reciprocal;
    const double curve = slope * reciprocal;
    // The sum lacks the square's terms in the spoke, and all higher powers.
    const auto left_out = static_cast<double>((highest - middle) * 2 * farthest + cube);
    const std::uint32_t tolerance = low_word(curve * left_out) + roundings;
    width_ = 2 * tolerance;
    spoke_slope_ = low_word(slope);
    turn_slope_ = low_word(slope * length);
    turn_curve_ = low_word(curve * (length * length));
    origin_ = low_word(phase) + middle * spoke_slope_ + tolerance;
  }

  /// `inverse` is the spoke's, modulo turn_length.
  PARITY_FUNCTION std::uint32_t of_spoke(std::uint32_t spoke, std::uint32_t inverse) const {
    return origin_ - spoke * spoke_slope_ - inverse * residue_;
  }
  PARITY_FUNCTION std::uint32_t of_turn(int turn) const {
    const auto k = static_cast<std::uint32_t>(turn - half);
    return k * k * turn_curve_ - k * turn_slope_;
  }
  PARITY_FUNCTION std::uint32_t width() const { return width_; }

 private:
  static constexpr int length = turn_length;
  static constexpr int half = series_turns / 2;
  /// No candidate is this far from the middle one.
  static constexpr int farthest = (half + 1) * length;
  static constexpr int cube =
      static_cast<int>(1.0 * farthest * farthest * farthest / least_in_series);
  /// The residue's times an inverse, and the coefficients' times their factors.
  static constexpr std::uint32_t roundings = 4096;

  PARITY_FUNCTION static std::uint32_t low_word(double x) {
    return static_cast<std::uint32_t>(static_cast<Number>(x));
  }

  std::uint32_t residue_;
  std::uint32_t origin_;
  std::uint32_t spoke_slope_;
  std::uint32_t turn_slope_;
  std::uint32_t turn_curve_;
  std::uint32_t width_;
};

}  // namespace parity::factor
