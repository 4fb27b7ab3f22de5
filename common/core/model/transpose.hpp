#pragma once

#include <cstddef>

#include "parity/array.hpp"

namespace parity {

/// Copies row-major elements of `width` bytes to column-major order. With `shape` reversed, it
/// copies them back.
void transpose(const std::byte* from, const Shape& shape, std::size_t width, std::byte* to);

/// The array with its dimensions reversed.
Array transposed(const Array& array);

}  // namespace parity
