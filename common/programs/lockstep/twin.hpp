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
  void note(std::int64_t index, double size) {
    double& kept = blocks_[index / block];
    if (size > kept) kept = size;
  }
  /// The largest in the element's block. One element's may be small by chance.
  double at(std::int64_t index) const { return are_known() ? blocks_[index / block] : 0; }
  /// The largest in the blocks around it too.
  double around(std::int64_t index) const;

 private:
  std::vector<double> blocks_;
};

/// Measures the twin's array against A's, and then makes it A's, disturbed anew. Gives the terms
/// for each of `columns_of`.
std::vector<Terms> measure_and_disturb(const Contents& own, const Contents& twin, char* twin_bytes,
                                       const trace::Form& form, std::uint64_t seed);

}  // namespace parity::programs
