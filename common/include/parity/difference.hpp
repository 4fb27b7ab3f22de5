#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "parity/problem.hpp"
#include "parity/result.hpp"

namespace parity {

/// Compares two arrays of one type and shape, byte by byte: +0 and -0 differ, and all NaNs are
/// equal. Gives nothing if they are identical. The caller fills in the three names.
std::optional<Mismatch> find_mismatch(const Array& left, const Array& right,
                                      const std::optional<Tolerance>& tolerance = std::nullopt);

/// A hash of the names, types, shapes and elements, with every NaN made the same.
std::string digest(const Arrays& arrays);

/// The place in each dimension of a row-major index.
std::vector<std::int64_t> coordinates(const Shape& shape, std::int64_t index);

/// An element in decimal and in hex, such as "1.5 (0x3fc00000)".
std::string describe_element(const Array& array, std::int64_t index);

}  // namespace parity
