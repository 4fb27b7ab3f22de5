// How the elements of two arrays lie on one another.
#pragma once

#include <optional>

#include "parity/array.hpp"
#include "parity/programs.hpp"
#include "programs/lineup/column.hpp"

namespace parity::programs {

/// Elements that follow one another in the grid.
struct Row {
  Both<std::int64_t> start;
  Both<std::int64_t> stride;
  std::int64_t length;

  Both<std::int64_t> at(std::int64_t place) const {
    return {start[0] + place * stride[0], start[1] + place * stride[1]};
  }
};

/// Where each element of a grid lies in the two programs' memory. The first side's strides fall.
struct Overlay {
  Shape shape;
  Both<std::vector<std::int64_t>> strides;
  Both<std::int64_t> offset{};

  static Overlay identity(std::int64_t size) { return {{size}, {{{1}, {1}}}}; }

  bool operator==(const Overlay& other) const {
    return shape == other.shape && strides == other.strides && offset == other.offset;
  }
  std::int64_t size() const { return element_count(shape); }
  /// Whether the two sides store the grid's dimensions in different orders.
  bool reorders() const;
  /// The other side's index of an element, if the grid has it.
  std::optional<std::int64_t> opposite(int side, std::int64_t index) const;
  /// One side's elements, in the grid's shape.
  Array gather(int side, const Column& column, Type type) const;

  /// In the grid's order, until `visit` gives false.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for_rows_between(0, size(), visit);
  }

  /// The same for the elements from `first` to before `end`, with the rows cut to fit.
  template <class Visit>
  void for_rows_between(std::int64_t first, std::int64_t end, const Visit& visit) const {
    const std::size_t last = shape.size() - 1;
    while (first < end) {
      const std::int64_t length = std::min(shape[last] - first % shape[last], end - first);
      Row row{offset, {strides[0][last], strides[1][last]}, length};
      std::int64_t rest = first;
      for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
        for (const int side : {0, 1}) row.start[side] += rest % shape[axis] * strides[side][axis];
      }
      if (!visit(row)) return;
      first += length;
    }
  }
};

/// The type that holds the values of both.
Type common_type(const Both<Column>& columns);

/// Finds from their values how two columns lie on one another: with their dimensions in another
/// order, with other padding or halos, or one as a part or a field of the other. Gives nothing if
/// no such way makes most of their values roughly agree.
std::optional<Overlay> find_overlay(const Both<Column>& columns);
/// The same, but only for one as a part or a field of the other, which is far quicker.
std::optional<Overlay> find_part(const Both<Column>& columns);

}  // namespace parity::programs
