#pragma once

#include "parity/array.hpp"
#include "parity/mismatch.hpp"

namespace parity {

/// The largest relative distance that counts as rounding, for a significand of `digits` bits.
double rounding_limit(int digits);

/// For two arrays of one type and shape that differ.
Pattern pattern_of(const Array& left, const Array& right);

}  // namespace parity
