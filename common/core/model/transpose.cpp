#include "core/model/transpose.hpp"

#include <cstring>

#include "parity/difference.hpp"

namespace parity {
namespace {

/// The first and last dimensions of an array, which trade places.
struct Plane {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t planes;
};

/// Goes a tile at a time, so that each cache line is used whole on both sides.
template <class Width>
void transpose_plane(const std::byte* from, const Plane& plane, Width width, std::byte* to) {
  constexpr std::int64_t tile = 32;
  const auto [rows, columns, planes] = plane;
  // Lines a power of two apart evict each other, so a tile rests here between the two.
  std::vector<std::byte> staged(tile * tile * width);
  for (std::int64_t top = 0; top < rows; top += tile) {
    const std::int64_t height = std::min(tile, rows - top);
    for (std::int64_t left = 0; left < columns; left += tile) {
      const std::int64_t breadth = std::min(tile, columns - left);
      for (std::int64_t row = 0; row < height; ++row) {
        const std::byte* line = from + ((top + row) * planes * columns + left) * width;
        for (std::int64_t column = 0; column < breadth; ++column) {
          std::memcpy(&staged[(column * tile + row) * width], line + column * width, width);
        }
      }
      for (std::int64_t column = 0; column < breadth; ++column) {
        std::memcpy(to + ((left + column) * planes * rows + top) * width,
                    &staged[column * tile * width], height * width);
      }
    }
  }
}

template <std::size_t bytes>
using FixedWidth = std::integral_constant<std::size_t, bytes>;

}  // namespace

void transpose(const std::byte* from, const Shape& shape, std::size_t width, std::byte* to) {
  const std::int64_t count = element_count(shape);
  if (count == 0) return;
  if (shape.size() < 2) {
    std::memcpy(to, from, count * width);
    return;
  }
  const Shape middle(shape.begin() + 1, shape.end() - 1);
  const Plane plane{shape.front(), shape.back(), element_count(middle)};
  for (std::int64_t index = 0; index < plane.planes; ++index) {
    const Shape place = coordinates(middle, index);
    std::int64_t reversed = 0;
    for (std::size_t i = middle.size(); i-- > 0;) reversed = reversed * middle[i] + place[i];
    const auto copy = [&](auto bytes) {
      transpose_plane(from + index * plane.columns * width, plane, bytes,
                      to + reversed * plane.rows * width);
    };
    switch (width) {
      case 1: copy(FixedWidth<1>{}); break;
      case 4: copy(FixedWidth<4>{}); break;
      case 8: copy(FixedWidth<8>{}); break;
      default: copy(width);
    }
  }
}

Array transposed(const Array& array) {
  Array result(array.type(), Shape(array.shape().rbegin(), array.shape().rend()));
  transpose(array.bytes(), array.shape(), size_of(array.type()), result.bytes());
  return result;
}

}  // namespace parity
