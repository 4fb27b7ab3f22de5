// The tuned variant's candidates, and its test for divisibility.
//
// A turn of the wheel is 2,310 consecutive integers, of which 480, its spokes, have no factor in
// common with 2 * 3 * 5 * 7 * 11. A lap is 1,024 turns, and a band is 32 laps. A chunk is one turn
// of a band's first lap, together with the same turn of the band's other laps.
#pragma once

#include <cstdint>
#include <vector>

#include "factor/contract.hpp"

namespace parity::factor {

inline constexpr int spokes = 480;
inline constexpr std::uint32_t turn_length = 2310;
inline constexpr std::uint32_t lap_turns = 1024;
inline constexpr std::uint32_t lap_length = lap_turns * turn_length;
// More laps spread a spoke's set-up over more candidates; fewer let the search stop sooner.
inline constexpr std::uint32_t band_laps = 32;
// A thread takes a group of spokes as one straight run of code, so they share its overhead.
inline constexpr int group_spokes = 5;
inline constexpr int groups = spokes / group_spokes;

static_assert(spokes % group_spokes == 0);
static_assert(lap_length % 2048 == 0, "may_divide needs lap_length^3 to vanish modulo 2^32");

/// The spokes in rising order, from 13 to 2,311, so that 1 is never a candidate.
std::vector<std::uint16_t> make_wheel();

/// The smallest of the wheel's own primes that divides n, or n if none does.
PARITY_FUNCTION Number wheel_factor(Number n) {
  return n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : n % 5 == 0 ? 5 : n % 7 == 0 ? 7 : n % 11 == 0 ? 11 : n;
}

/// What is left to try in a chunk: candidates above `start`, up to and including `last`.
struct Chunk {
  std::uint32_t start;
  std::uint32_t last;
};

/// Chunk number `index`, given the number's root and its smallest divisor so far.
PARITY_FUNCTION Chunk chunk_at(std::uint32_t index, std::uint32_t root, Number best) {
  const Number turn = Number{index / lap_turns} * band_laps * lap_turns + index % lap_turns;
  return {static_cast<std::uint32_t>(smaller<Number>(turn * turn_length, root)),
          static_cast<std::uint32_t>(smaller<Number>(best - 1, root))};
}

/// -1 / d modulo 2^32, for an odd d. The guess has 5 correct bits, and Newton's step doubles them.
PARITY_FUNCTION std::uint32_t minus_inverse(std::uint32_t d) {
  std::uint32_t y = (3 * d) ^ 28;
  PARITY_UNROLL
  for (int step = 0; step < 3; ++step) y *= 2 + d * y;
  return y;
}

/// Montgomery's reduction: adds the multiple of d that clears n's lower word, and drops that word.
/// The result has up to 33 bits, and d divides it just when d divides n. y is minus_inverse(d).
PARITY_FUNCTION Number reduce(Number n, std::uint32_t d, std::uint32_t y) {
  const std::uint32_t multiple = static_cast<std::uint32_t>(n) * y;
  const Number sum = Number{multiple} * d + n;
  return sum >> 32 | static_cast<Number>(sum < n) << 32;
}

/// Minus reduce(n, d, y) / d modulo 2^32, if that is a whole number.
PARITY_FUNCTION std::uint32_t minus_quotient(Number n, std::uint32_t d, std::uint32_t y) {
  return static_cast<std::uint32_t>(reduce(n, d, y)) * y;
}

PARITY_FUNCTION bool divides(Number n, std::uint32_t d) {
  const std::uint32_t y = minus_inverse(d);
  return Number{0 - minus_quotient(n, d, y)} * d == reduce(n, d, y);
}

/// False proves that the spoke at `first` divides n on no lap of its band. It needs no branch: a
/// true quotient q has (q - 1) d <= n / 2^32, so it is enough to look at the least of the 32.
PARITY_FUNCTION bool may_divide(Number n, std::uint32_t first) {
  // With e = lap_length * y, k laps on y becomes y (1 + k e + k^2 e^2): a quadratic in k.
  std::uint32_t y = minus_inverse(first);
  const std::uint32_t e = lap_length * y;
  std::uint32_t slope = y * (e * e + e);
  const std::uint32_t curve = slope + y * (e * e - e);
  std::uint32_t most = minus_quotient(n, first, y);
  PARITY_UNROLL
  for (std::uint32_t lap = 1; lap < band_laps; ++lap) {
    // One slope serves three laps, since a GPU adds three numbers in one instruction.
    if (lap % 3 == 0) slope += 3 * curve;
    y = lap % 3 == 0 ? y + slope - curve : lap % 3 == 1 ? y + slope : y + slope + curve;
    const std::uint32_t next = minus_quotient(n, first + lap * lap_length, y);
    most = next > most ? next : most;
  }
  return Number{~most} * first <= n >> 32;  // ~(-q) is q - 1
}

/// The first divisor of n on the spoke at `first`, up to `last`, or 0 if there is none.
PARITY_FUNCTION std::uint32_t divisor_on_spoke(Number n, std::uint32_t first, std::uint32_t last) {
  if (first > last) return 0;
  const std::uint32_t laps = smaller((last - first) / lap_length + 1, band_laps);
  for (std::uint32_t lap = 0, d = first; lap < laps; ++lap, d += lap_length) {
    if (divides(n, d)) return d;
  }
  return 0;
}

/// The smallest divisor of n that a chunk has on one group of spokes, or 0 if there is none.
PARITY_FUNCTION std::uint32_t divisor_in_group(Number n, Chunk chunk, const std::uint16_t* group) {
  // One bit for each spoke that needs the exact test. The filter pays if most laps are to be tried.
  unsigned suspects = (1U << group_spokes) - 1;
  if (chunk.last - chunk.start >= band_laps / 2 * lap_length) {
    suspects = 0;
    PARITY_UNROLL
    for (int k = 0; k < group_spokes; ++k) {
      if (may_divide(n, chunk.start + group[k])) suspects |= 1U << k;
    }
  }
  std::uint32_t found = 0;
  for (; suspects != 0; suspects >>= 1, ++group) {
    if (suspects % 2 == 0) continue;
    const std::uint32_t divisor = divisor_on_spoke(n, chunk.start + *group, chunk.last);
    if (divisor != 0) found = chunk.last = divisor;
  }
  return found;
}

}  // namespace parity::factor
