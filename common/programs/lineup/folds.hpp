// One program may finish a reduction on the device, and the other on the host, from parts.
#pragma once

#include <array>

#include "programs/lineup/column.hpp"

namespace parity::programs {

enum class Fold { sum, least, most };
inline constexpr std::array<Fold, 3> all_folds = {Fold::sum, Fold::least, Fold::most};

/// More values than this are an array, and no struct of reductions.
inline constexpr std::int64_t most_numbers = 32;

/// As a loop on the host would, in the column's own type.
inline double fold(const Column& parts, Fold how) {
  double result = parts.size() > 0 ? parts.value(0) : 0;
  for (std::int64_t part = 1; part < parts.size(); ++part) {
    const double value = parts.value(part);
    result = how == Fold::sum     ? result + value
             : how == Fold::least ? std::min(result, value)
                                  : std::max(result, value);
    if (parts.type() == Scalar::f32) result = static_cast<float>(result);
  }
  return result;
}

}  // namespace parity::programs
