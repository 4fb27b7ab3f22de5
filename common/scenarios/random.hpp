#pragma once

#include <Random123/philox.h>

#include <cstdint>

#include "scenarios/portable.hpp"

namespace parity {

/// Counter-based random numbers: a draw depends only on the seed, the stream and its index, so it
/// is the same on every platform and in any order.
class Random {
 public:
  using Words = philox4x32_ctr_t;

  PARITY_FUNCTION Random(std::uint64_t seed, std::uint32_t stream) : seed_(seed), stream_(stream) {}

  /// Four independent 32-bit words, in `.v`.
  PARITY_FUNCTION Words words(std::uint64_t index, std::uint32_t draw = 0) const {
    const Words counter = {{low(index), high(index), stream_, draw}};
    const philox4x32_key_t key = {{low(seed_), high(seed_)}};
    return philox4x32_R(10, counter, key);
  }

  /// In [0, 1), with 53 random bits.
  PARITY_FUNCTION double uniform(std::uint64_t index, std::uint32_t draw = 0) const {
    const Words random = words(index, draw);
    return static_cast<double>(std::uint64_t{random.v[0]} << 21 | random.v[1] >> 11) * 0x1p-53;
  }

  /// In [0, limit).
  PARITY_FUNCTION std::uint32_t below(std::uint32_t limit, std::uint64_t index,
                                      std::uint32_t draw = 0) const {
    return scale(words(index, draw).v[0], limit);
  }

  /// Maps a random word to [0, limit).
  PARITY_FUNCTION static std::uint32_t scale(std::uint32_t word, std::uint32_t limit) {
    return high(std::uint64_t{word} * limit);
  }

 private:
  PARITY_FUNCTION static std::uint32_t low(std::uint64_t bits) {
    return static_cast<std::uint32_t>(bits);
  }
  PARITY_FUNCTION static std::uint32_t high(std::uint64_t bits) { return low(bits >> 32); }

  std::uint64_t seed_;
  std::uint32_t stream_;
};

}  // namespace parity
