// The layout and arithmetic of the tuned evaluation for the shortest rows of bytes. A thread takes
// a whole individual, and one look into a table gives the distances both ways between two genes.
// The table repeats each word in all 32 banks, so no choice of genes can give a bank conflict.
#pragma once

#include <algorithm>

#include "scenarios/qap/slices.hpp"

namespace parity::qap {

inline constexpr int least_paired_genes = 2;
/// The most for which the table fits 32 KiB of scratch.
inline constexpr int most_paired_genes = 22;
static_assert(most_paired_genes + 1 == least_sliced_genes);

/// The entry of genes a and b holds distance[a][b] and distance[b][a]. Where there is room, it also
/// holds distance[a][a] and distance[b][b], and no gene need be paired with itself. The flows meet
/// the entries byte for byte, for each place j in turn and each place before it.
struct PairedShape {
  /// One individual each. Large blocks stage the table less often.
  static constexpr int threads = 1024;

  int n;

  PARITY_FUNCTION constexpr bool has_diagonals() const { return n <= 15; }
  PARITY_FUNCTION constexpr int word_pairs() const { return has_diagonals() ? 1 : 2; }
  PARITY_FUNCTION constexpr int table_words() const { return n * divide_up(n, word_pairs()); }
  /// The word that holds the entry of genes a and b. If it has two, that is its half a mod 2.
  constexpr int word_of(int a, int b) const { return a / word_pairs() * n + b; }
  PARITY_FUNCTION constexpr int flow_words_before(int j) const {
    return has_diagonals() ? j * (j - 1) / 2 : (j + 1) * (j + 1) / 4;
  }
};

/// What a block keeps in shared memory or scratch.
template <int n>
struct PairTable {
  static constexpr int threads = PairedShape::threads;
  static constexpr unsigned chunks = PairedShape{n}.table_words() * row_slices;
  using Entry = std::conditional_t<PairedShape{n}.has_diagonals(), std::uint32_t, std::uint16_t>;

  /// A thread's share of the words, which it can load long before it stages them.
  struct Share {
    std::uint32_t word[divide_up<unsigned>(chunks, threads)];
  };

  PARITY_FUNCTION static Share load_share(const Evaluation& job, unsigned thread) {
    Share share{};
    PARITY_UNROLL
    for (unsigned first = 0; first < chunks; first += threads) {
      if (first + thread >= chunks) break;
      share.word[first / threads] = job.pair_distances[(first + thread) / row_slices];
    }
    return share;
  }

  PARITY_FUNCTION void stage(const Share& share, unsigned thread) {
    PARITY_UNROLL
    for (unsigned first = 0; first < chunks; first += threads) {
      if (first + thread >= chunks) break;
      const std::uint32_t word = share.word[first / threads];
      distances[first + thread] = bits_as<Pack<Entry>>(Chunk{{word, word, word, word}});
    }
  }

  Pack<Entry> distances[chunks];
};

/// A launch takes the flows by value, so that they are operands and cost no load.
template <int n>
class PairedFlows {
 public:
  explicit PairedFlows(const std::uint32_t* words) { std::copy_n(words, count, words_); }

  /// Inside a loop over tiles, this must seem to depend on the `tile`. Otherwise nvcc reads it
  /// ahead of the loop, and byte by byte.
  PARITY_FUNCTION FourBytes word(int k, int tile) const {
    return bits_as<FourBytes>(words_[k + (tile & zero_)]);
  }
  /// The factor is no constant, or nvcc would take the two entries apart again.
  PARITY_FUNCTION std::uint32_t joined(std::uint32_t low, std::uint32_t high) const {
    return low + high * upper_half_;
  }

 private:
  static constexpr int count = PairedShape{n}.flow_words_before(n);
  /// nvcc also reads an argument of 128 bytes or less ahead.
  std::uint32_t words_[count < 32 ? 32 : count] = {};
  std::uint32_t upper_half_ = 1 << 16;
  int zero_ = 0;
};

/// The aligned words that hold an individual's genes, after `skipped` bytes of others'.
template <int n>
struct GeneWords {
  std::uint32_t word[n / 4 + 2];
  int skipped;

  PARITY_FUNCTION int operator[](int j) const {
    // A lone last gene needs only one word, which saves a register.
    if (j == n - 1 && j % 4 == 0) return static_cast<int>(word[j / 4] >> (8 * skipped & 31) & 0xff);
    const std::uint64_t both = std::uint64_t{word[j / 4 + 1]} << 32 | word[j / 4];
    const auto aligned = static_cast<std::uint32_t>(both >> (8 * skipped & 31));
    return bits_as<FourBytes>(aligned).element[j % 4];
  }
};

template <int n>
PARITY_FUNCTION GeneWords<n> load_genes(const Evaluation& job, unsigned individual) {
  GeneWords<n> genes{};
  if (individual >= job.individuals) return genes;
  genes.skipped = static_cast<int>(individual * n % 4);
  const Gene* first = job.population + std::int64_t{individual} * n - genes.skipped;
  const auto* words = reinterpret_cast<const std::uint32_t*>(first);
  PARITY_UNROLL
  for (int k = 0; k < n / 4; ++k) genes.word[k] = words[k];

  // A whole word could reach past the last individual.
  const int rest = genes.skipped + n % 4;
  if (individual + 2 < job.individuals) {
    if (rest > 0) genes.word[n / 4] = words[n / 4];
    if (rest > 4) genes.word[n / 4 + 1] = words[n / 4 + 1];
  } else {
    std::uint64_t bytes = 0;
    PARITY_NO_UNROLL
    for (int k = 0; k < rest; ++k) bytes |= std::uint64_t{first[n / 4 * 4 + k]} << 8 * k;
    genes.word[n / 4] = static_cast<std::uint32_t>(bytes);
    genes.word[n / 4 + 1] = static_cast<std::uint32_t>(bytes >> 32);
  }
  return genes;
}

/// The sum of all an individual's products, read from the words of `table` in one `bank`.
template <int n>
PARITY_FUNCTION int add_pairs(const GeneWords<n>& genes, const PairedFlows<n>& flows, int tile,
                              const PairTable<n>& table, unsigned bank) {
  using Table = PairTable<n>;
  constexpr PairedShape shape{n};
  constexpr int word_step = banks * 4;
  const char* rows[n];
  int sum = 0;
  PARITY_UNROLL
  for (int j = 0; j < n; ++j) {
    const int gene = genes[j];
    // The gene's share of `word_of`, in bytes, for when later places are paired with it.
    const int row =
        shape.has_diagonals() ? gene * n * word_step : (gene >> 1) * (n * word_step - 4) + gene * 2;
    rows[j] = reinterpret_cast<const char*>(table.distances) + 4 * bank + row;
    const auto entry = [&](int i) -> std::uint32_t {
      return *reinterpret_cast<const typename Table::Entry*>(rows[i < j ? i : j] +
                                                             gene * word_step);
    };
    PARITY_UNROLL
    for (int i = 0; i < (shape.has_diagonals() ? j : j + 1); i += shape.word_pairs()) {
      const int k = shape.flow_words_before(j) + i / shape.word_pairs();
      const std::uint32_t word =
          shape.has_diagonals() ? entry(i) : flows.joined(entry(i), entry(i + 1));
      sum = add_dot(sum, flows.word(k, tile), bits_as<FourBytes>(word));
    }
  }
  return sum;
}

/// Calls `use(std::integral_constant<int, n>{})`.
template <int tried = least_paired_genes, class Function>
void with_paired_genes(int n, const Function& use) {
  if (n == tried) return use(std::integral_constant<int, tried>{});
  if constexpr (tried < most_paired_genes) with_paired_genes<tried + 1>(n, use);
}

}  // namespace parity::qap
