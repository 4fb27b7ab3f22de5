// How far apart two arrays are, as far as their fingerprints tell.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/model/rounding.hpp"
#include "programs/trace/trace.hpp"

namespace parity::programs {

using trace::Element;
using trace::none;
using trace::State;
using trace::Sums;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline int digits_of(Element element) {
  return element == Element::f32 ? float_digits : element == Element::f64 ? double_digits : 0;
}
inline double epsilon_of(Element element) { return last_bit(digits_of(element)); }

/// The sums are linear, so these are the sums over the elements that differ.
inline Sums operator-(const Sums& a, const Sums& b) {
  return {a.plain - b.plain,
          a.absolute - b.absolute,
          a.squares - b.squares,
          {a.weighted[0] - b.weighted[0], a.weighted[1] - b.weighted[1]}};
}

/// A change in the sums that ignore position, relative to the larger of two states.
inline double unplaced_size(const Sums& change, const State& a, const State& b) {
  constexpr double tiny = std::numeric_limits<double>::min();
  return std::max(
      std::max(std::abs(change.plain), std::abs(change.absolute)) /
          std::max({a.sums.absolute, b.sums.absolute, tiny}),
      std::abs(change.squares) / (2 * std::max({a.sums.squares, b.sums.squares, tiny})));
}

/// The same for the sums by position: an estimate of |a - b| / |a| in the 2-norm.
inline double placed_size(const Sums& change, const State& a, const State& b) {
  const double squares = std::max(a.sums.squares, b.sums.squares);
  return squares == 0 ? 0
                      : std::hypot(change.weighted[0], change.weighted[1]) /
                            std::sqrt(2 * trace::mean_square_weight * squares);
}

inline double unplaced_distance(const State& a, const State& b) {
  if (a.unordered == b.unordered) return 0;
  return a.nans != b.nans ? infinity : unplaced_size(a.sums - b.sums, a, b);
}

inline double placed_distance(const State& a, const State& b) {
  return a.ordered == b.ordered ? 0 : placed_size(a.sums - b.sums, a, b);
}

inline bool have_same_bits(const State& a, const State& b, bool by_position) {
  return by_position ? a.ordered == b.ordered : a.unordered == b.unordered;
}

inline double distance(const State& a, const State& b, Element element, bool by_position) {
  if (have_same_bits(a, b, by_position)) return 0;
  // The sums can miss one wrong integer, or one last bit.
  const double count = std::max({a.count, b.count, 1U});
  const double least =
      element == Element::integer ? 1 / count : epsilon_of(element) / (2 * std::sqrt(count));
  return std::max({least, unplaced_distance(a, b), by_position ? placed_distance(a, b) : 0});
}

/// Roughly how many decimal digits agree at that distance, up to 12.
inline float digits_at(double distance) {
  constexpr float digits_per_bit = 0.30103F;
  constexpr int exponent_bias = 1023;
  const auto bits = trace::same_bits<std::uint64_t>(distance);
  const int exponent = static_cast<int>(bits >> 52) - exponent_bias;
  return std::clamp(-digits_per_bit * static_cast<float>(exponent + 1), 0.0F, 12.0F);
}

/// The digits that two states share, whatever their layouts.
inline float shared_digits(const State& a, const State& b) {
  if (a.count == 0 || b.count == 0) return a.count == b.count ? 3 : 0;
  return digits_at(unplaced_distance(a, b));
}

}  // namespace parity::programs
