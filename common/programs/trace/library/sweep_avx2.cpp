// `add_word` for eight words at a time. Only this file is compiled for AVX2, so it must call no
// inline function that another file could share.
#ifdef __AVX2__
#include <immintrin.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "programs/trace/library/sweep_avx2.hpp"

namespace parity::trace::avx2 {
namespace {

using Halves = std::uint32_t __attribute__((vector_size(32)));
using Signed = std::int32_t __attribute__((vector_size(32)));
using Words = std::uint64_t __attribute__((vector_size(32)));
using Reals = double __attribute__((vector_size(32)));

// NOLINTBEGIN(portability-simd-intrinsics): compilers do not find these by themselves.
Words products(Halves a, Halves b) {
  const auto times = [](Words x, Words y) {
    return Words(_mm256_mul_epu32(__m256i(x), __m256i(y)));
  };
  return times(Words(a), Words(b)) + times(Words(a) >> 32, Words(b) >> 32);
}

/// Halves are in the order of words 0, 1, 4, 5, 2, 3, 6 and 7. `part` 0 is the first four words.
template <int part>
Reals join(Halves low, Halves high) {
  return Reals(part == 0 ? _mm256_unpacklo_epi32(__m256i(low), __m256i(high))
                         : _mm256_unpackhi_epi32(__m256i(low), __m256i(high)));
}

template <int part>
Reals widen(Halves floats) {
  return _mm256_cvtps_pd(_mm256_castps256_ps128(
      __m256(_mm256_permute4x64_pd(__m256d(floats), part == 0 ? 0x08 : 0x0d))));
}

template <int half>
Halves halves_at(const char* words) {
  const auto* floats = reinterpret_cast<const float*>(words);
  return Halves(_mm256_shuffle_ps(_mm256_loadu_ps(floats), _mm256_loadu_ps(floats + 8),
                                  half == 0 ? 0x88 : 0xdd));
}
// NOLINTEND(portability-simd-intrinsics)

template <class Vector>
auto total(Vector lanes) {
  auto sum = lanes[0];
  for (std::size_t lane = 1; lane < sizeof(lanes) / sizeof(sum); ++lane) sum += lanes[lane];
  return sum;
}

struct LaneSums {
  Reals plain, absolute, squares, first, second;

  void add(Reals value, Reals first_weight, Reals second_weight) {
    plain += value;
    absolute += Reals(Words(value) << 1 >> 1);
    squares += value * value;
    first += first_weight * value;
    second += second_weight * value;
  }
  Sums sums() const {
    return {total(plain), total(absolute), total(squares), {total(first), total(second)}};
  }
};

Halves size_of(Halves bits) { return bits & 0x7fffffffU; }
Halves weight_of(Halves key) { return (key & 0x800fffffU) | 0x3ff00000U; }

/// What the loops of one piece share. Each loop has few enough sums to keep them in registers.
struct Group {
  Halves low, high, key, other_key;
};

void add_hashes(const Group* groups, std::size_t count, Fingerprint& print) {
  Words ordered{};
  Words unordered{};
  Words integers{};
  const auto add_half = [&](Halves bits, Halves key) {
    Halves mixed = bits * 0x9e3779b1U;
    mixed ^= mixed >> 15;
    ordered += products(mixed, key | 1);
    unordered += products(mixed, mixed ^ 0x85ebca6bU);
    const auto magnitudes = Words(Signed(bits) < 0 ? 0 - bits : bits);
    integers += (magnitudes >> 32) + (magnitudes & 0xffffffffU);
  };
  for (const Group* group = groups; group != groups + count; ++group) {
    add_half(group->low, group->key);
    add_half(group->high, group->other_key);
  }
  print.ordered = total(ordered);
  print.unordered = total(unordered);
  print.integers = total(integers);
}

// A comparison gives -1 where it holds.
void add_counts(const Group* groups, std::size_t count, Fingerprint& print) {
  Signed wide{};
  Signed narrow{};
  Signed wide_nans{};
  Signed narrow_nans{};
  Signed pairs{};
  Signed integers{};
  for (const Group* group = groups; group != groups + count; ++group) {
    const auto low = Signed(size_of(group->low));
    const auto high = Signed(size_of(group->high));
    const Signed is_integer = group->high + integer_offset < small_integer;
    narrow -= (low > 0) + (high > 0);
    narrow_nans -= (low > float_infinity) + (high > float_infinity);
    integers -= is_integer & ((group->low | group->high) != 0);
    pairs -=
        ~is_integer & (group->low != 0) & (Halves(high - low) + six_octaves <= 2 * six_octaves);
    wide -= (Halves(high) | group->low) != 0;
    wide_nans -= ~is_integer & (high > double_infinity);
  }
  print.wide_count = total(wide);
  print.narrow_count = total(narrow);
  print.wide_nans = total(wide_nans);
  print.narrow_nans = total(narrow_nans);
  print.float_pairs = total(pairs);
  print.integer_words = total(integers);
}

template <int part>
void add_reals(const Group& group, LaneSums& wide, LaneSums& narrow) {
  const Reals first = join<part>(Halves{}, weight_of(group.key));
  const Reals second = join<part>(Halves{}, weight_of(group.other_key));
  const auto ordinary = [](Halves bits) {
    return bits & Halves(Signed(size_of(bits)) < float_sentinel);
  };
  const auto can_be_squared = Halves(Signed(size_of(group.high)) < too_large_to_square);
  narrow.add(widen<part>(ordinary(group.low)), first, second);
  narrow.add(widen<part>(ordinary(group.high)), second, -first);
  wide.add(join<part>(group.low & can_be_squared, group.high & can_be_squared), first, second);
}

}  // namespace

std::uint64_t quick_hash(const void* data, std::size_t bytes) { return XXH3_64bits(data, bytes); }

Fingerprint fingerprint_of_piece(const char* data, std::uint32_t unset, std::uint32_t first_word) {
  constexpr std::size_t count = piece_bytes / 64;
  Group groups[count];  // NOLINT(modernize-avoid-c-arrays): std::array's members are inline.
  Halves index = Halves{1, 2, 5, 6, 3, 4, 7, 8} + first_word;
  for (std::size_t group = 0; group < count; ++group, index += 8) {
    const Halves low = halves_at<0>(data + 64 * group);
    const Halves high = halves_at<1>(data + 64 * group);
    Halves key = index * 0x2c1b3c6dU;
    key = (key ^ (key >> 15)) * 0x297a2d39U;
    groups[group] = {low & Halves(low != unset), high & Halves(high != unset), key,
                     (key ^ (key >> 13)) * 0xc2b2ae35U};
  }
  Fingerprint print{};
  add_hashes(groups, count, print);
  add_counts(groups, count, print);
  LaneSums wide{};
  LaneSums narrow{};
  for (const Group& group : groups) {
    add_reals<0>(group, wide, narrow);
    add_reals<1>(group, wide, narrow);
  }
  print.wide = wide.sums();
  print.narrow = narrow.sums();
  return print;
}

}  // namespace parity::trace::avx2
#endif
