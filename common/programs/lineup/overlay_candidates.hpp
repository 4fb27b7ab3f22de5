#pragma once

#include <functional>

#include "programs/lineup/overlay.hpp"

namespace parity::programs {

/// The column's size, and those of the grids that it may hold with unused elements after them.
std::vector<std::int64_t> likely_sizes(const Column& column);

// Each visits ways in which arrays of those sizes could lie on one another, the plainest first.

/// The one as a stretch of the other, or as a field of its structs.
void for_each_part(const Both<std::int64_t>& sizes,
                   const std::function<void(const Overlay&)>& visit);
/// Both as grids.
void for_each_grid(const Both<std::int64_t>& sizes,
                   const std::function<void(const Overlay&)>& visit);
/// LayoutRight against LayoutLeft at any rank, also of elements that hold several numbers, as
/// complex ones do. `fits` says whether the values at two places are alike.
void for_each_reversal(std::int64_t size,
                       const std::function<bool(const Both<std::int64_t>&)>& fits,
                       const std::function<void(const Overlay&)>& visit);

}  // namespace parity::programs
