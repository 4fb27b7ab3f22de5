// A's twin is a second run of A, whose values are disturbed after every step. How far its next
// step's values then lie from A's shows how much that step magnifies rounding.
#pragma once

#include "programs/lineup/column.hpp"

namespace parity::programs {

inline double disturbance_of(Scalar type) { return disturbance(digits_of(type)); }

/// How large the terms were from which a column's values were made, as far as the twin shows. Where
/// nothing cancels, that is about the values themselves.
class Terms {
 public:
  static constexpr std::int64_t block = 8;

  Terms() = default;
  explicit Terms(std::int64_t elements) : blocks_((elements + block - 1) / block) {}

  bool are_known() const { return !blocks_.empty(); }
  void note(std::int64_t index, double size, std::uint64_t bits) {
    Block& kept = blocks_[index / block];
    if (size > kept.size && size < HUGE_VAL) kept.size = size;
    kept.moved |= size > 0 ? 1U << index % block : 0;
    kept.values = 31 * kept.values + static_cast<std::uint32_t>(bits ^ bits >> 32);
  }
  /// The largest in the element's block. One element's may be small by chance.
  double at(std::int64_t index) const { return are_known() ? blocks_[index / block].size : 0; }
  /// If not, the twin shows nothing of the element.
  bool has_moved(std::int64_t index) const {
    return are_known() && (blocks_[index / block].moved >> index % block & 1) != 0;
  }
  /// The largest in the blocks around it too.
  double around(std::int64_t index) const;

  /// Where a step has left the values as they were, they were made from the earlier terms.
  void keep_unchanged(const Terms& earlier);

 private:
  struct Block {
    double size = 0;
    std::uint32_t values = 0;  ///< a hash
    std::uint32_t moved = 0;   ///< a bit for each element
  };

  std::vector<Block> blocks_;
};

/// Measures the twin's array against A's, and then makes it A's, disturbed anew; or with
/// `keeps_drift`, only disturbs it more. Gives the terms for each of `columns_of`.
std::vector<Terms> measure_and_disturb(const Contents& own, const Contents& twin, char* twin_bytes,
                                       const trace::Form& form, std::uint64_t seed,
                                       bool keeps_drift = false);

}  // namespace parity::programs
