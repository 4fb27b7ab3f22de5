// The layout and arithmetic of the tuned evaluation for small matrices of bytes. With q the inverse
// of p, cost = sum over g and j of flow[q[g]][j] * distance_transposed[p[j]][g].
//
// An individual has 1, 2, 4 or 8 lanes, and a row of either matrix as many slices, which repeat
// until they fill all 32 banks. A lane has one slice of places j, and takes the slices of genes g
// in turn, each lane starting at another. So eight lanes always read eight different slices, and no
// choice of rows can give a bank conflict.
#pragma once

#include <algorithm>

#include "qap/tiles.hpp"

namespace parity::qap {

inline constexpr int row_slices = 8;
/// The most for which both matrices fit 32 KiB of scratch.
inline constexpr int most_sliced_genes = 112;
/// Entries are stored less this, as signed bytes. That moves every cost by the same amount.
inline constexpr int entry_bias = 128;

using Slice = Pack<FourBytes>;

struct SlicedShape {
  static constexpr int threads = 128;
  /// The most blocks on a multiprocessor whose registers hold a lane's slices.
  static constexpr int resident = 4;

  explicit SlicedShape(int n) {
    while (chunk_bytes << lane_bits < n) ++lane_bits;
    width = n <= 9 * lanes() ? 9 : n <= 13 * lanes() ? 13 : chunk_bytes;
  }

  PARITY_FUNCTION int lanes() const { return 1 << lane_bits; }
  PARITY_FUNCTION int individuals() const { return threads >> lane_bits; }
  /// Spare lanes repeat the last of the block's `rows` individuals.
  PARITY_FUNCTION int row_of(int thread, int rows) const {
    return thread >> lane_bits < rows ? thread >> lane_bits : rows - 1;
  }
  /// Few blocks, since each must stage the matrices, but enough that all end at about one time.
  int blocks(const Sizes& job, int multiprocessors) const {
    constexpr int waves = 4;
    return std::min(tiles_of(job, individuals()), waves * resident * multiprocessors);
  }
  /// What a byte of a slice stands for. Places lie side by side, and genes are dealt out in turn.
  int place(int slice, int byte) const { return slice % lanes() * width + byte; }
  int gene(int slice, int byte) const { return byte * lanes() + slice % lanes(); }

  int lane_bits = 0;
  int width;  ///< the entries of a slice that are in use
};

/// Calls `use(std::integral_constant<int, N>{})` with the shape's width.
template <class Function>
void with_slice_width(const SlicedShape& shape, const Function& use) {
  if (shape.width == 9) return use(std::integral_constant<int, 9>{});
  if (shape.width == 13) return use(std::integral_constant<int, 13>{});
  use(std::integral_constant<int, chunk_bytes>{});
}

/// Moves bytes about within whole words. Its numbers are not constants, or nvcc would follow each
/// byte, take the words apart, and put them together again.
struct ByteMover {
  std::uint32_t odd_bytes = 0xff00ff00;
  int bits[4] = {0, 8, 16, 24};

  PARITY_FUNCTION std::uint32_t turned_right(std::uint32_t word, int bytes) const {
    const std::uint64_t twice = std::uint64_t{word} << 32 | word;
    return bytes == 0 ? word : static_cast<std::uint32_t>(twice >> (bits[bytes] & 31));
  }

  /// Byte k of word i becomes byte i of word k.
  PARITY_FUNCTION Chunk transposed(const Chunk& words) const {
    using Halves = Pack<std::uint16_t, 4>;
    Chunk result;
    PARITY_UNROLL
    for (int half = 0; half < 2; ++half) {
      const auto halves_of = [&](int low, int high) {
        return bits_as<std::uint32_t>(Halves{{bits_as<Halves>(words.element[low]).element[half],
                                              bits_as<Halves>(words.element[high]).element[half]}});
      };
      const std::uint32_t even = halves_of(0, 2);
      const std::uint32_t odd = turned_right(halves_of(1, 3), 3);
      const std::uint32_t swapped = (even ^ odd) & odd_bytes;
      result.element[2 * half] = even ^ swapped;
      result.element[2 * half + 1] = turned_right(odd ^ swapped, 1);
    }
    return result;
  }
};

/// The slice of another row, given that of row 0. Counting in bytes saves an instruction.
template <class T>
PARITY_FUNCTION T in_row(const T* slice, int row) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(slice) +
                                     row * (row_slices * chunk_bytes));
}

/// `sum` plus the products of `flows`[g][j] and entry g of `distances` in row `genes`[j].
template <int width>
PARITY_FUNCTION int add_slices(int sum, const Slice (&flows)[width], const Chunk* distances,
                               const int (&genes)[width], const ByteMover& mover) {
  PARITY_UNROLL
  for (int j = 0; j < width; j += 4) {
    Chunk rows[4] = {};
    PARITY_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (j + k < width) rows[k] = in_row(distances, genes[j + k]);
    }
    PARITY_UNROLL
    for (int g = 0; g < width; g += 4) {
      const Chunk columns = mover.transposed({{rows[0].element[g / 4], rows[1].element[g / 4],
                                               rows[2].element[g / 4], rows[3].element[g / 4]}});
      PARITY_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (g + k >= width) break;
        // A lone last row needs no transposing, since the flows that meet its other bytes are zero.
        const std::uint32_t column =
            j + 1 == width ? mover.turned_right(rows[0].element[g / 4], k) : columns.element[k];
        sum = add_dot(sum, flows[g + k].element[j / 4], bits_as<FourBytes>(column));
      }
    }
  }
  return sum;
}

}  // namespace parity::qap
