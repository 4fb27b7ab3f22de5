// The shapes of the tuned kernels' tiles, and their scalar formulas. None affects a result.
#pragma once

#include <cstddef>
#include <numeric>
#include <type_traits>

#include "scenarios/qap/stages.hpp"

namespace parity::qap {

/// Sixteen bytes that move as one.
using Chunk = Pack<std::uint32_t>;
inline constexpr int chunk_bytes = sizeof(Chunk);

/// Division as one multiplication. Exact for dividends below 2^16 and divisors up to 256.
class Divisor {
 public:
  explicit Divisor(int divisor)
      : reciprocal_(divide_up(1U << 24, static_cast<unsigned>(divisor))) {}

  PARITY_FUNCTION int quotient(int dividend) const {
    return static_cast<int>(std::uint64_t{static_cast<unsigned>(dividend) << 8} * reciprocal_ >>
                            32);
  }

 private:
  std::uint32_t reciprocal_;
};

struct CrossoverTile {
  /// One warp: it waits for no other, and the longest rows still fit in 32 KiB of scratch.
  static constexpr int rows = 32;
  /// Loads that a thread has in flight at once.
  static constexpr int chunk_batch = 7;
  static constexpr int swap_batch = 11;

  explicit CrossoverTile(int n)
      : mate_chunks(divide_up(n + chunk_bytes - std::gcd(n, chunk_bytes), chunk_bytes)),
        by_mate_chunks(mate_chunks),
        mates_at(rows * n / chunk_bytes),
        places_at(mates_at + rows * mate_chunks),
        sources_at(places_at + rows * divide_up(n, 4) / 4),
        chunks(sources_at + rows * static_cast<int>(sizeof(std::int64_t)) / chunk_bytes) {}

  /// Where a row's table keeps the place of `gene`. The rows' tables are interleaved word by word,
  /// so that each thread of a warp has a bank to itself, whichever gene it asks for.
  PARITY_FUNCTION static unsigned slot(unsigned gene) { return gene + (gene & ~3U) * (rows - 1); }

  int mate_chunks;  ///< the most aligned chunks that one row can touch
  Divisor by_mate_chunks;
  /// Where the parts of scratch start, and its size, in chunks. The children come first.
  int mates_at;
  int places_at;
  int sources_at;
  int chunks;
};

struct ReplacementTile {
  /// A thread to a row, with `batch` chunks in flight.
  template <int row_count, int chunk_count>
  struct Shape {
    static constexpr int rows = row_count;
    static constexpr int threads = row_count;
    static constexpr int batch = chunk_count;
  };
  /// For rows that one small batch covers: it saves registers, and large blocks save launches.
  using Short = Shape<128, 4>;
  /// A block of one warp waits for no other, and gives up its place as soon as it is done.
  using Long = Shape<32, 7>;

  /// Device memory is written in sectors of two chunks.
  static constexpr int sector_chunks = 2;
  static constexpr unsigned whole_chunk = 0xffff;

  ReplacementTile(int n, int rows) : by_n(n), chunks(rows * n / chunk_bytes) {}

  /// Calls `use` with the shape for rows of n genes.
  template <class Function>
  static void with_shape(int n, const Function& use) {
    if (n <= Short::batch * chunk_bytes) return use(Short{});
    use(Long{});
  }

  /// One bit for each byte of a chunk.
  using Mask = std::uint16_t;

  Divisor by_n;
  int chunks;
};

/// The bytes of `chosen` whose bits are set in `mask`, and the rest from `other`.
PARITY_FUNCTION Chunk blend(const Chunk& chosen, const Chunk& other, unsigned mask) {
  Chunk blended;
  PARITY_UNROLL
  for (int word = 0; word < Chunk::size; ++word) {
    const std::uint32_t bytes = ((mask >> 4 * word & 0xfU) * 0x00204081U & 0x01010101U) * 0xffU;
    blended.element[word] = (chosen.element[word] & bytes) | (other.element[word] & ~bytes);
  }
  return blended;
}

/// A packed matrix has zeros after its last row and column, so that no loop needs a tail.
/// `flow` is row-major. `distance` interleaves each batch of rows, so one load serves the batch.
struct PackedShape {
  static constexpr int row_batch = 4;

  PackedShape(int n, int entry_bytes)
      : rows(divide_up(n, row_batch) * row_batch),
        strips(divide_up(n * entry_bytes, chunk_bytes)),
        width(strips * chunk_bytes / entry_bytes) {}

  int rows;
  int strips;  ///< chunks in a row
  int width;   ///< entries in a row
};

template <class Entry>
struct EvaluationTile : PackedShape {
  /// 256 x 256 products of two bytes fit in 32 bits.
  using Sum = std::conditional_t<sizeof(Entry) == 1, std::uint32_t, std::uint64_t>;

  static constexpr int threads = 256;
  /// Blocks that a multiprocessor should hold at once, which caps their registers.
  static constexpr int resident = 4;
  static constexpr int strip_width = Pack<Entry>::size;
  /// Rows of `distance` in scratch at once. Few enough to leave `flow` room in the L1 cache.
  static constexpr int slab_rows = 64 / sizeof(Entry);

  /// One column's entries in a batch of rows of `distance`.
  using Column = Pack<Entry, row_batch * sizeof(Entry)>;

  struct Scratch {
    /// Batches lie a constant apart, which keeps their offsets out of the threads' registers.
    Pack<Entry> slab[slab_rows / row_batch][row_batch * most_genes / strip_width];
    Pack<Gene, strip_width> genes[threads];
    Pack<Gene, row_batch> places[threads * strip_width / row_batch];
    Sum sums[threads];
  };

  explicit EvaluationTile(int n)
      : PackedShape(n, sizeof(Entry)), individuals(threads / strips), by_strips(strips) {}

  int individuals;
  Divisor by_strips;
};

/// Calls `use(Entry{})` with the type of the packed matrices' entries.
template <class Function>
void with_entry_type(int entry_bytes, const Function& use) {
  switch (entry_bytes) {
    case 1: return use(std::uint8_t{});
    case 2: return use(std::uint16_t{});
    default: return use(std::uint32_t{});
  }
}

}  // namespace parity::qap
