// The tuned variant's candidates, and its test for divisibility.
//
// A turn of the wheel is 2,310 consecutive integers, of which 480, its spokes, have no factor in
// common with 2 * 3 * 5 * 7 * 11. A lap is 1,024 turns, and a band is 32 laps. A chunk is one turn
// of a band's first lap, together with the same turn of the band's other laps. The bands follow a
// short lead of single turns. After the last band, a chunk is a few series of 32 turns in a row.
#pragma once

#include <cstdint>
#include <vector>

#include "scenarios/factor/series.hpp"

namespace parity::factor {

inline constexpr int spokes = 480;
inline constexpr std::uint32_t lap_turns = 1024;
inline constexpr std::uint32_t lap_length = lap_turns * turn_length;
// More laps spread a spoke's set-up over more candidates; fewer let the search stop sooner.
inline constexpr std::uint32_t band_laps = 32;
// The first turns are a chunk each, so that a small factor is known before any band is begun.
inline constexpr std::uint32_t lead_turns = 2 * lap_turns;
// A thread takes a group of spokes as one straight run of code, so they share its overhead.
inline constexpr int group_spokes = 5;
inline constexpr int groups = spokes / group_spokes;

// A `Series` is the cheaper test from the first band for which it holds.
inline constexpr std::uint32_t bands = 2;
inline constexpr std::uint32_t banded_chunks = lead_turns + bands * lap_turns;
inline constexpr std::uint32_t bands_end =
    (lead_turns + bands * band_laps * lap_turns) * turn_length;
// More spokes spread a series' set-up over more candidates; fewer let it rule out more.
inline constexpr int series_spokes = 15;
inline constexpr int series_groups = spokes / series_spokes;
inline constexpr int chunk_series = groups / series_groups;

static_assert(bands_end >= least_in_series);
static_assert(spokes % series_spokes == 0 && groups % series_groups == 0);
static_assert(spokes % group_spokes == 0);
static_assert(lap_length % 2048 == 0, "Candidate needs lap_length^3 to vanish modulo 2^32");

/// The spokes in rising order, from 13 to 2,311, so that 1 is never a candidate. Then each one's
/// inverse modulo turn_length.
inline constexpr int wheel_entries = 2 * spokes;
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
  const std::uint32_t lead = smaller(index, lead_turns);
  const std::uint32_t banded = smaller(index, banded_chunks) - lead;
  const Number turn = lead + banded / lap_turns * band_laps * lap_turns + banded % lap_turns +
                      Number{index - lead - banded} * chunk_series * series_turns;
  const std::uint32_t end = index < lead_turns ? (index + 1) * turn_length + 1 : largest_root;
  return {static_cast<std::uint32_t>(smaller<Number>(turn * turn_length, root)),
          static_cast<std::uint32_t>(smaller<Number>(best - 1, smaller(end, root)))};
}

/// Modulo 2^32.
PARITY_FUNCTION std::uint32_t inverse_of(std::uint32_t odd) {
  // The guess has 5 correct bits, and each of Newton's steps doubles them.
  std::uint32_t inverse = (3 * odd) ^ 2;
  PARITY_UNROLL
  for (int step = 0; step < 3; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

/// An odd divisor d with its inverse modulo 2^32, which turns a division into three
/// multiplications.
class Candidate {
 public:
  PARITY_FUNCTION explicit Candidate(std::uint32_t divisor)
      : divisor_(divisor), inverse_(inverse_of(divisor)) {
    // With e = lap_length / d, the inverse k laps on is (1 - k e + k^2 e^2) / d: a quadratic in k.
    const std::uint32_t e = lap_length * inverse_;
    const auto at = [&](std::uint32_t k) { return inverse_ * (1 - k * e + k * k * (e * e)); };
    const std::uint32_t slope_before = inverse_ - inverse_ * (1 + e + e * e);
    slope_ = at(1) - inverse_;
    curve_ = slope_ - slope_before;
    // Written as 3 * curve_, this would be multiplied out again at every use.
    three_curves_ = at(3) - at(2) - slope_before;
  }

  PARITY_FUNCTION std::uint32_t divisor() const { return divisor_; }

  PARITY_FUNCTION void next_lap() {
    divisor_ += lap_length;
    inverse_ += slope_;
    slope_ += curve_;
  }

  /// `next_lap` for an unrolled loop, in which `lap` counts from 1. One slope serves three laps,
  /// since a GPU adds three numbers in one instruction.
  PARITY_FUNCTION void advance_to(std::uint32_t lap) {
    divisor_ += lap_length;
    if (lap % 3 == 1) {
      inverse_ += slope_;
    } else if (lap % 3 == 2) {
      inverse_ = inverse_ + slope_ + curve_;
    } else {
      slope_ += three_curves_;
      inverse_ = inverse_ + slope_ - curve_;
    }
  }

  /// Montgomery's reduction: adds the multiple of d that clears n's lower word, and drops that
  /// word. The result has up to 33 bits, and d divides it just when d divides n.
  PARITY_FUNCTION Number reduce(Number n) const {
    const std::uint32_t multiple = static_cast<std::uint32_t>(0 - n) * inverse_;
    const Number sum = Number{multiple} * divisor_ + n;
    return sum >> 32 | static_cast<Number>(sum < n) << 32;
  }

  /// reduce(n) / d, if that is a whole number.
  PARITY_FUNCTION std::uint32_t quotient(Number n) const {
    return static_cast<std::uint32_t>(reduce(n)) * inverse_;
  }

  PARITY_FUNCTION bool divides(Number n) const {
    return Number{quotient(n)} * divisor_ == reduce(n);
  }

 private:
  std::uint32_t divisor_;
  std::uint32_t inverse_;
  std::uint32_t slope_;  ///< the inverse's first difference from lap to lap
  std::uint32_t curve_;  ///< its second
  std::uint32_t three_curves_;
};

/// Whether the candidate `offset` past a chunk's start is still to be tried, and divides n.
PARITY_FUNCTION bool divides_at(Number n, Chunk chunk, std::uint32_t offset) {
  return offset <= chunk.last - chunk.start && Candidate(chunk.start + offset).divides(n);
}

/// False proves that `candidate` divides n on no lap of its band. It needs no branch: a true
/// quotient q has (q - 1) d <= n / 2^32, so it is enough to look at the least of the 32.
PARITY_FUNCTION bool may_divide(Number n, Candidate candidate) {
  const Number first = candidate.divisor();
  std::uint32_t least = candidate.quotient(n) - 1;
  PARITY_UNROLL
  for (std::uint32_t lap = 1; lap < band_laps; ++lap) {
    candidate.advance_to(lap);
    least = smaller(least, candidate.quotient(n) - 1);
  }
  return least * first <= n >> 32;
}

/// The first divisor of n among `first` and the same spoke on its band's later laps, up to `last`.
/// Gives 0 if there is none.
PARITY_FUNCTION std::uint32_t divisor_on_spoke(Number n, std::uint32_t first, std::uint32_t last) {
  if (first > last) return 0;
  Candidate candidate(first);
  const std::uint32_t laps = smaller((last - first) / lap_length + 1, band_laps);
  for (std::uint32_t lap = 0; lap < laps; ++lap, candidate.next_lap()) {
    if (candidate.divides(n)) return candidate.divisor();
  }
  return 0;
}

/// The smallest divisor of n that a band's chunk has on one group of spokes, or 0 if there is none.
PARITY_FUNCTION std::uint32_t divisor_in_band(Number n, Chunk chunk, const std::uint16_t* group) {
  // One bit for each spoke that needs the exact test. The filter pays if most laps are to be tried.
  unsigned suspects = (1U << group_spokes) - 1;
  if (chunk.last - chunk.start >= band_laps / 2 * lap_length) {
    suspects = 0;
    PARITY_UNROLL
    for (int k = 0; k < group_spokes; ++k) {
      if (may_divide(n, Candidate(chunk.start + group[k]))) suspects |= 1U << k;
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

/// The place of the lowest bit that is set. A float's exponent finds it without an intrinsic.
PARITY_FUNCTION int lowest_bit(std::uint32_t bits) {
  return (bits_as<int>(static_cast<float>(bits & (0 - bits))) >> 23) - 127;
}

using SpokePhases = std::uint32_t[series_spokes];

/// A bit for the first of each two turns on which one of these spokes may be a divisor.
PARITY_FUNCTION std::uint32_t suspect_turns(const Series& series, const SpokePhases& phases) {
  static_assert(series_spokes % 3 == 0, "a GPU finds the least of three in one instruction");
  std::uint32_t suspects = 0;
  PARITY_UNROLL
  for (int turn = 0; turn < series_turns; turn += 2) {
    const std::uint32_t one = series.of_turn(turn);
    const std::uint32_t other = series.of_turn(turn + 1);
    const auto of_both = [&](int k) { return smaller(phases[k] + one, phases[k] + other); };
    std::uint32_t least = ~0U;
    PARITY_UNROLL
    for (int k = 0; k < series_spokes; k += 3) {
      least = smaller(least, smaller(smaller(of_both(k), of_both(k + 1)), of_both(k + 2)));
    }
    if (least <= series.width()) suspects |= 1U << turn;
  }
  return suspects;
}

/// `divisor_in_band` for `series_spokes` spokes, on the 32 turns from the chunk's start.
PARITY_FUNCTION std::uint32_t divisor_in_series(Number n, Chunk chunk, const std::uint16_t* group) {
  const Series series(Dividend(n), chunk.start, group[0], group[series_spokes - 1]);
  SpokePhases phases;
  PARITY_UNROLL
  for (int k = 0; k < series_spokes; ++k) phases[k] = series.of_spoke(group[k], group[spokes + k]);

  std::uint32_t suspects = suspect_turns(series, phases);
  std::uint32_t found = 0;
  for (; suspects != 0; suspects &= suspects - 1) {
    // One bit for each spoke and turn that needs the exact test.
    const int turn = lowest_bit(suspects);
    std::uint32_t passed = 0;
    PARITY_UNROLL
    for (int bit = 0; bit < 2 * series_spokes; ++bit) {
      if (phases[bit / 2] + series.of_turn(turn + bit % 2) <= series.width()) passed |= 1U << bit;
    }
    for (; passed != 0; passed &= passed - 1) {
      const int bit = lowest_bit(passed);
      const std::uint32_t offset = group[bit >> 1] + (turn + (bit & 1)) * turn_length;
      if (divides_at(n, chunk, offset)) found = chunk.last = chunk.start + offset;
    }
  }
  return found;
}

/// The smallest divisor of n in one of the `groups` parts of any chunk, or 0 if there is none.
PARITY_FUNCTION std::uint32_t divisor_in_group(Number n, Chunk chunk, const std::uint16_t* wheel,
                                               unsigned group) {
  if (chunk.start < bands_end) return divisor_in_band(n, chunk, &wheel[group * group_spokes]);
  const std::uint32_t skipped = group / series_groups * series_length;
  if (skipped >= chunk.last - chunk.start) return 0;
  return divisor_in_series(n, {chunk.start + skipped, chunk.last},
                           &wheel[group % series_groups * series_spokes]);
}

}  // namespace parity::factor
