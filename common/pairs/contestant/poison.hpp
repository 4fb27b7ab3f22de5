#pragma once

#include <cstddef>

#include "parity/backend.hpp"

namespace parity {

/// The byte that fills a back end's outputs before a run. No two are alike, none makes a NaN, and
/// each back end has one that makes a float too large to vanish in a sum.
inline std::byte poison_of(const Backend& backend, int round) {
  constexpr unsigned char poisons[3][2] = {{0xa5, 0x5b}, {0xc7, 0x6d}, {0x9b, 0x63}};
  const int place = backend.side() == Side::cuda ? 0 : backend.on_gpu() ? 1 : 2;
  return std::byte{poisons[place][round % 2]};
}

}  // namespace parity
