// The layout and arithmetic of the tuned evaluation for small matrices of bytes. With q the inverse
// of p, cost = sum over g and j of flow[q[g]][j] * distance_transposed[p[j]][g].
//
// An individual has 2, 4 or 8 lanes, and a row of either matrix as many slices, which repeat
// until they fill all 32 banks. A lane has one slice of places j, and takes the slices of genes g
// in turn, each lane starting at another. So eight lanes always read eight different slices, and no
// choice of rows can give a bank conflict. Where there is room, a slice may have one word more than
// a chunk, so that just over 32 genes need no more lanes than 32.
#pragma once

#include <algorithm>

#include "scenarios/qap/tiles.hpp"

namespace parity::qap {

inline constexpr int row_slices = 8;
inline constexpr int banks = 32;
/// Shorter rows have a better way, in pairs.hpp. Both matrices of longer ones would pass the 32 KiB
/// of scratch that every back end has.
inline constexpr int least_sliced_genes = 23;
inline constexpr int most_sliced_genes = 112;
inline constexpr int longest_slice = chunk_bytes + 4;
/// Entries are stored less this, as signed bytes. That moves every cost by the same amount.
inline constexpr int entry_bias = 128;

/// Flow comes first, then the transposed distances. A row is the slices' chunks and then, if they
/// are long, their last words.
struct SlicedShape {
  static constexpr int threads = 128;

  PARITY_FUNCTION static constexpr SlicedShape of(int n) {
    const int lanes = n <= 2 * longest_slice ? 2 : n <= 4 * chunk_bytes ? 4 : 8;
    return {lanes, divide_up(n, lanes)};
  }

  PARITY_FUNCTION constexpr bool is_long() const { return width > chunk_bytes; }
  /// Of one row of one matrix.
  PARITY_FUNCTION constexpr int row_chunks() const { return row_slices * (is_long() ? 2 : 1); }
  PARITY_FUNCTION constexpr int individuals() const { return threads / lanes; }
  /// The most blocks on a multiprocessor whose registers hold a lane's slices.
  PARITY_FUNCTION constexpr int resident() const { return width > chunk_bytes + 1 ? 3 : 4; }
  /// Few blocks, since each must stage the matrices, but enough that all end at about one time.
  int blocks(const Sizes& job, int multiprocessors) const {
    constexpr int waves = 4;
    return std::min(tiles_of(job, individuals()), waves * resident() * multiprocessors);
  }
  /// What a byte of a slice stands for. Places lie side by side, and genes are dealt out in turn.
  int place(int slice, int byte) const { return slice % lanes * width + byte; }
  int gene(int slice, int byte) const { return slice % lanes + byte * lanes; }

  int lanes;
  int width;  ///< the places or genes of a slice
};

/// Calls `use(std::integral_constant<int, N>{})` with the largest n that has the same shape.
template <int tried = least_sliced_genes, class Function>
void with_sliced_genes(int n, const Function& use) {
  constexpr int most = SlicedShape::of(tried).lanes * SlicedShape::of(tried).width;
  if (n <= most) return use(std::integral_constant<int, most>{});
  if constexpr (most < most_sliced_genes) with_sliced_genes<most + 1>(n, use);
}

/// The places of one slice of genes. Long ones lie five words apart, and so in different banks.
template <int width>
struct alignas(width > chunk_bytes ? 4 : chunk_bytes) Places {
  std::int8_t place[width > chunk_bytes ? longest_slice : chunk_bytes];
};

/// Keeps the genes of a thread's places in one of a tile's `rows`, and notes each one's place.
template <int lanes, int width>
PARITY_FUNCTION void invert(const Evaluation& job, std::int64_t first, int rows, unsigned thread,
                            int (&genes)[width], Places<width>* places) {
  // Spare lanes repeat the last individual. Only a last slice can be short, by less than `lanes`.
  const int lane = static_cast<int>(thread % lanes);
  const int row =
      static_cast<int>(thread / lanes) < rows ? static_cast<int>(thread / lanes) : rows - 1;
  const Gene* p = job.population + first * job.n + (row * job.n + lane * width);
  const auto exists = [&](int k) { return k <= width - lanes || k < job.n - lane * width; };
  PARITY_UNROLL
  for (int k = 0; k < width; ++k) genes[k] = exists(k) ? p[k] : 0;
  PARITY_UNROLL
  for (int k = 0; k < width; ++k) {
    const unsigned gene = genes[k];
    if (!exists(k)) continue;
    places[thread - lane + gene % lanes].place[gene / lanes] =
        static_cast<std::int8_t>(lane * width + k);
  }
}

/// Moves bytes about within whole words. Its numbers are not constants, or nvcc would follow each
/// byte, take the words apart, and put them together again.
struct ByteMover {
  std::uint32_t odd_bytes = 0xff00ff00;
  int bits[4] = {0, 8, 16, 24};

  PARITY_FUNCTION std::uint32_t turned_right(std::uint32_t word, int bytes) const {
    const std::uint64_t twice = std::uint64_t{word} << 32 | word;
    return static_cast<std::uint32_t>(twice >> (bits[bytes] & 31));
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

/// A thread's slice of each row of one matrix.
template <class Word, int width>
class Slices {
 public:
  PARITY_FUNCTION Slices(const Chunk* first_row, unsigned thread)
      : chunk_(reinterpret_cast<const char*>(first_row + thread % row_slices)),
        last_word_(reinterpret_cast<const char*>(first_row + row_slices) + thread % banks * 4) {}

  PARITY_FUNCTION Pack<Word> chunk(int row) const {
    return *reinterpret_cast<const Pack<Word>*>(chunk_ + row * row_bytes);
  }
  PARITY_FUNCTION Word last_word(int row) const {
    if (width <= chunk_bytes) return {};
    return *reinterpret_cast<const Word*>(last_word_ + row * row_bytes);
  }

 private:
  // Counting in bytes saves an instruction.
  static constexpr int row_bytes = SlicedShape{0, width}.row_chunks() * chunk_bytes;
  const char* chunk_;
  const char* last_word_;
};

/// One sum for every four places. Given one long chain of additions, nvcc would reorder its terms.
template <int width>
struct SliceSums {
  int part[divide_up(width, 4)];

  PARITY_FUNCTION int total() const {
    int sum = 0;
    for (const int each : part) sum += each;
    return sum;
  }
};

/// Adds the products of a slice of places, which hold `genes`, and a slice of genes, which are at
/// `places`.
template <int width>
PARITY_FUNCTION void add_slices(SliceSums<width>& sums, const Slices<FourBytes, width>& flow,
                                Places<width> places, const Slices<std::uint32_t, width>& distance,
                                const int (&genes)[width], const ByteMover& mover) {
  Pack<FourBytes> flows[width];
  PARITY_UNROLL
  for (int g = 0; g < width; ++g) flows[g] = flow.chunk(places.place[g]);
  PARITY_UNROLL
  for (int j = 0; j < width; j += 4) {
    Chunk rows[4] = {};
    Chunk last_words = {};
    PARITY_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (j + k < width) rows[k] = distance.chunk(genes[j + k]);
    }
    PARITY_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (j + k < width) last_words.element[k] = distance.last_word(genes[j + k]);
    }
    PARITY_UNROLL
    for (int g = 0; g < width; g += 4) {
      const Chunk words = g == chunk_bytes
                              ? last_words
                              : Chunk{{rows[0].element[g / 4], rows[1].element[g / 4],
                                       rows[2].element[g / 4], rows[3].element[g / 4]}};
      const Chunk columns = mover.transposed(words);
      PARITY_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (g + k >= width) break;
        // A lone last row needs no transposing, since the flows that meet its other bytes are zero.
        const std::uint32_t column =
            j + 1 == width ? mover.turned_right(words.element[0], k) : columns.element[k];
        const FourBytes four_flows =
            j == chunk_bytes ? flow.last_word(places.place[g + k]) : flows[g + k].element[j / 4];
        sums.part[j / 4] = add_dot(sums.part[j / 4], four_flows, bits_as<FourBytes>(column));
      }
    }
  }
}

}  // namespace parity::qap
