#pragma once

#include <cstdint>

#include "parity/error.hpp"

namespace parity {

/// Kokkos accepts twice as many, but its loop over the league adds the league's size to an `int`
/// rank. On CUDA that wraps, and the kernel runs again with negative ranks.
inline constexpr std::int64_t most_teams = std::int64_t{1} << 30;

inline int league_of(std::int64_t teams) {
  if (teams > most_teams) {
    refuse("this size needs ", teams, " teams, and Kokkos can run ", most_teams, " in one launch");
  }
  return static_cast<int>(teams);
}

}  // namespace parity
