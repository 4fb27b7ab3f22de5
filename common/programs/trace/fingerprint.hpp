// What a trace keeps of an array's contents. The host and the GPU compute it with this same code.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define PARITY_ANYWHERE __host__ __device__ __forceinline__
#else
#define PARITY_ANYWHERE inline
#endif

namespace parity::trace {

/// Sums over the elements, which move little under rounding.
struct Sums {
  double plain;
  double absolute;
  double squares;
  /// With pseudo-random weights by position. Their change estimates the norm of an array's change.
  double weighted[2];
};

/// Whether all elements but the zeros have one magnitude.
inline bool is_uniform(const Sums& sums, double count) {
  return sums.absolute * sums.absolute >= (1 - 1e-9) * count * sums.squares;
}

/// The mean square of a weight, whose size is uniform between 1 and 2.
inline constexpr double mean_square_weight = 7.0 / 3;

/// A tracer is not told an array's type, so it reads each 8-byte word both as one double ("wide")
/// and as two floats ("narrow"). Zeros add nothing, so padding does not matter.
struct Fingerprint {
  std::uint64_t ordered;    ///< a hash by position
  std::uint64_t unordered;  ///< a hash that ignores position
  std::uint64_t integers;   ///< the sum of magnitudes, read as 32-bit integers
  Sums wide;
  Sums narrow;
  std::uint32_t wide_count;  ///< elements that are not zero
  std::uint32_t narrow_count;
  std::uint32_t wide_nans;
  std::uint32_t narrow_nans;
  std::uint32_t float_pairs;    ///< words whose halves are floats of like size
  std::uint32_t integer_words;  ///< words whose upper half is a small integer
};

template <class To, class From>
PARITY_ANYWHERE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

/// Bounds on the upper 32 bits of a number, without its sign.
inline constexpr std::int32_t float_infinity = 0x7f800000;
inline constexpr std::int32_t float_sentinel =
    0x7e000000;  // FLT_MAX and the like would hide all else
inline constexpr std::int32_t double_infinity = 0x7ff00000;
inline constexpr std::int32_t too_large_to_square = 0x5e000000;
inline constexpr std::uint32_t small_integer = 1U << 23;
inline constexpr std::uint32_t integer_offset =
    0x7ffff;  // negative ones stop short of the default NaN
inline constexpr std::uint32_t six_octaves = 6U << 23;

namespace detail {

PARITY_ANYWHERE double weight(std::uint32_t key) {
  return same_bits<double>(std::uint64_t{(key & 0x800fffffU) | 0x3ff00000U} << 32);
}

PARITY_ANYWHERE void add_value(Sums& sums, double value, double first, double second) {
  sums.plain += value;
  sums.absolute += __builtin_fabs(value);
  sums.squares += value * value;
  sums.weighted[0] += first * value;
  sums.weighted[1] += second * value;
}

PARITY_ANYWHERE void add_half(Fingerprint& print, std::uint32_t bits, std::uint32_t key,
                              double first, double second) {
  std::uint32_t mixed = bits * 0x9e3779b1U;
  mixed ^= mixed >> 15;
  print.ordered += std::uint64_t{mixed} * key;
  print.unordered += std::uint64_t{mixed} * (mixed ^ 0x85ebca6bU);
  print.integers += static_cast<std::int32_t>(bits) < 0 ? 0 - bits : bits;
  const std::uint32_t size = bits & 0x7fffffffU;
  print.narrow_count += size != 0;
  print.narrow_nans += size > float_infinity;
  add_value(print.narrow, same_bits<float>(size < float_sentinel ? bits : 0), first, second);
}

PARITY_ANYWHERE void add_sums(Sums& sums, const Sums& more) {
  sums.plain += more.plain;
  sums.absolute += more.absolute;
  sums.squares += more.squares;
  sums.weighted[0] += more.weighted[0];
  sums.weighted[1] += more.weighted[1];
}

}  // namespace detail

/// Adds the word at `index`, counted in words from the array's start. A half that is `unset` has
/// never been written, and counts as zero.
PARITY_ANYWHERE void add_word(Fingerprint& print, std::uint64_t word, std::uint32_t index,
                              std::uint32_t unset) {
  auto low = static_cast<std::uint32_t>(word);
  auto high = static_cast<std::uint32_t>(word >> 32);
  low = low == unset ? 0 : low;
  high = high == unset ? 0 : high;
  word = std::uint64_t{high} << 32 | low;
  if (word == 0) return;
  std::uint32_t key = (index + 1) * 0x2c1b3c6dU;
  key = (key ^ (key >> 15)) * 0x297a2d39U;
  const std::uint32_t other_key = (key ^ (key >> 13)) * 0xc2b2ae35U;
  const double first = detail::weight(key);
  const double second = detail::weight(other_key);
  detail::add_half(print, low, key | 1, first, second);
  detail::add_half(print, high, other_key | 1, second, -first);

  const std::uint32_t size = high & 0x7fffffffU;
  const bool integer = high + integer_offset < small_integer;
  print.integer_words += integer;
  print.float_pairs +=
      !integer && low != 0 && size - (low & 0x7fffffffU) + six_octaves <= 2 * six_octaves;
  print.wide_count += (size | low) != 0;
  print.wide_nans += !integer && size > double_infinity;
  detail::add_value(print.wide, same_bits<double>(size < too_large_to_square ? word : 0), first,
                    second);
}

PARITY_ANYWHERE void add_part(Fingerprint& print, const Fingerprint& part) {
  print.ordered += part.ordered;
  print.unordered += part.unordered;
  print.integers += part.integers;
  detail::add_sums(print.wide, part.wide);
  detail::add_sums(print.narrow, part.narrow);
  print.wide_count += part.wide_count;
  print.narrow_count += part.narrow_count;
  print.wide_nans += part.wide_nans;
  print.narrow_nans += part.narrow_nans;
  print.float_pairs += part.float_pairs;
  print.integer_words += part.integer_words;
}

/// The fingerprint of host memory that begins at word `first_word` of its array.
inline Fingerprint fingerprint_of(const void* data, std::size_t bytes, std::uint32_t unset = 0,
                                  std::size_t first_word = 0) {
  // Halving keeps the sums' own rounding far below what they are to measure.
  constexpr std::size_t leaf_bytes = 512;
  const auto* start = static_cast<const char*>(data);
  if (bytes > leaf_bytes) {
    const std::size_t words = bytes / 16;
    Fingerprint print = fingerprint_of(start, 8 * words, unset, first_word);
    add_part(print,
             fingerprint_of(start + 8 * words, bytes - 8 * words, unset, first_word + words));
    return print;
  }
  Fingerprint print{};
  std::uint64_t word = 0;
  for (std::size_t index = 0; index < bytes / 8; ++index) {
    std::memcpy(&word, start + 8 * index, 8);
    add_word(print, word, static_cast<std::uint32_t>(first_word + index), unset);
  }
  if (bytes % 8 == 0) return print;
  word = 0;
  std::memcpy(&word, start + bytes / 8 * 8, bytes % 8);
  add_word(print, word, static_cast<std::uint32_t>(first_word + bytes / 8), unset);
  return print;
}

}  // namespace parity::trace
