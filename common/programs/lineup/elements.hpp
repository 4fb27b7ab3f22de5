#pragma once

#include <optional>

#include "parity/array.hpp"
#include "parity/programs.hpp"

namespace parity::programs {

/// Where each element of a grid lies in the two programs' memory.
struct Overlay {
  Shape shape;
  Both<std::vector<std::int64_t>> strides;

  /// One side's elements, in the grid's shape.
  Array gather(int side, const Array& flat) const;
};

/// Finds from their values how two flat arrays lie on one another: alike, with other padding of
/// their rows, transposed, or with three dimensions reversed. `moments` are pairs of one type, such
/// as before and after a launch. Gives nothing if no such way makes them agree.
std::optional<Overlay> find_overlay(const std::vector<Both<Array>>& moments);

}  // namespace parity::programs
