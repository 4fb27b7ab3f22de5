#pragma once

#include "core/model/rounding.hpp"
#include "parity/array.hpp"
#include "parity/mismatch.hpp"

namespace parity {

/// For two arrays of one type and shape that differ.
Pattern pattern_of(const Array& left, const Array& right);

}  // namespace parity
