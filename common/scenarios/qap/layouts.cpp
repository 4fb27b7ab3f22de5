// The copies of the matrices that the tuned kernels read.
#include <algorithm>
#include <numeric>

#include "scenarios/qap/host.hpp"
#include "scenarios/qap/pairs.hpp"

namespace parity::qap {
namespace {

/// The bytes of a matrix in entries of `entry_bytes`, as `PackedShape` lays them out.
Array packed(const std::int32_t* matrix, int n, int entry_bytes, int interleaved) {
  const PackedShape shape(n, entry_bytes);
  Array array = Array::of<std::uint8_t>({shape.rows, shape.width, entry_bytes});
  std::fill_n(array.bytes(), array.size(), std::byte{0});
  with_entry_type(entry_bytes, [&](auto entry) {
    auto* entries = reinterpret_cast<decltype(entry)*>(array.bytes());
    for (int row = 0; row < n; ++row) {
      auto* first = entries + (row - row % interleaved) * shape.width + row % interleaved;
      for (int column = 0; column < n; ++column) {
        first[column * interleaved] = matrix[row * n + column];
      }
    }
  });
  return array;
}

Array transposed(const std::int32_t* matrix, int n) {
  Array array = Array::of<std::int32_t>({n, n});
  auto* entries = array.data<std::int32_t>();
  for (int k = 0; k < n * n; ++k) entries[k] = matrix[k % n * n + k / n];
  return array;
}

/// Both matrices, as `SlicedShape` lays them out.
Array sliced(const std::int32_t* flow, const std::int32_t* distance, int n) {
  const auto shape = SlicedShape::of(n);
  const int row_bytes = shape.row_chunks() * chunk_bytes;
  Array array = Array::of<std::uint8_t>({2, n, row_bytes});
  auto* entry = array.data<std::uint8_t>();
  for (int row = 0; row < n; ++row, entry += row_bytes) {
    for (int k = 0; k < row_bytes; ++k) {
      const bool is_last_word = k >= row_slices * chunk_bytes;
      const int slice = is_last_word ? k / 4 : k / chunk_bytes;
      const int byte = is_last_word ? chunk_bytes + k % 4 : k % chunk_bytes;
      const int place = shape.place(slice, byte);
      const int gene = shape.gene(slice, byte);
      entry[k] = byte < shape.width && place < n ? flow[row * n + place] - entry_bias : 0;
      entry[n * row_bytes + k] = gene < n ? distance[gene * n + row] - entry_bias : 0;
    }
  }
  return array;
}

/// An entry as byte `place` of a word.
std::uint32_t as_byte(std::int32_t entry, int place) {
  return std::uint32_t{static_cast<std::uint8_t>(entry - entry_bias)} << 8 * place;
}

/// The table of `PairedShape`, in one bank.
Array pair_distances(const std::int32_t* distance, int n) {
  const PairedShape shape{n};
  std::vector<std::uint32_t> table(shape.table_words());
  for (int a = 0; a < n; ++a) {
    for (int b = 0; b < n; ++b) {
      const int first = a % shape.word_pairs() * 2;
      std::uint32_t& word = table[shape.word_of(a, b)];
      word |= as_byte(distance[a * n + b], first) | as_byte(distance[b * n + a], first + 1);
      if (!shape.has_diagonals()) continue;
      word |= as_byte(distance[a * n + a], 2) | as_byte(distance[b * n + b], 3);
    }
  }
  return Array::from(table);
}

/// The flows that meet those entries. Where they hold diagonals, the pairs with place 0 take them.
Array pair_flows(const std::int32_t* flow, int n) {
  const PairedShape shape{n};
  std::vector<std::uint32_t> words(shape.flow_words_before(n));
  for (int j = 0; j < n; ++j) {
    std::uint32_t* word = words.data() + shape.flow_words_before(j);
    for (int i = 0; i < j; ++i) {
      const int first = i % shape.word_pairs() * 2;
      word[i / shape.word_pairs()] |=
          as_byte(flow[i * n + j], first) | as_byte(flow[j * n + i], first + 1);
    }
    if (shape.has_diagonals()) {
      word[0] |= as_byte(flow[j * n + j], j == 0 ? 2 : 3);
    } else {
      word[j / 2] |= as_byte(flow[j * n + j], j % 2 * 2);
    }
  }
  return Array::from(words);
}

}  // namespace

void derive_layouts(Problem& problem, const std::int32_t* flow, const std::int32_t* distance,
                    int n) {
  const std::int32_t largest = std::max(*std::max_element(flow, flow + n * n),
                                        *std::max_element(distance, distance + n * n));
  const int entry_bytes = largest <= 0xff ? 1 : largest <= 0xffff ? 2 : 4;
  problem.derived["packed_flow"] = packed(flow, n, entry_bytes, 1);
  problem.derived["packed_distance"] = packed(distance, n, entry_bytes, PackedShape::row_batch);
  problem.derived["flow_transposed"] = transposed(flow, n);
  problem.derived["distance_transposed"] = transposed(distance, n);
  if (entry_bytes > 1 || n < least_paired_genes || n > most_sliced_genes) return;

  const Cost all_entries = std::accumulate(flow, flow + n * n, Cost{0}) +
                           std::accumulate(distance, distance + n * n, Cost{0});
  problem.derived["bias_excess"] =
      Array::from<Cost>({entry_bias * (Cost{entry_bias} * n * n - all_entries)});
  if (n > most_paired_genes) {
    problem.derived["sliced"] = sliced(flow, distance, n);
  } else {
    problem.derived["pair_distances"] = pair_distances(distance, n);
    problem.derived["pair_flows"] = pair_flows(flow, n);
  }
}

}  // namespace parity::qap
