#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace parity {

/// How large the differences are beside rounding, and how the large ones lie.
struct Pattern {
  int digits = 0;      ///< bits of the significand; 0 for integers
  double typical = 0;  ///< the median magnitude of the elements that are not zero
  /// The largest difference, relative to its element or to `typical` if that is more. A sum that
  /// cancels is far off beside itself, but not beside its terms.
  double distance = 0;
  std::int64_t large = 0;      ///< differences too large for rounding
  std::int64_t cancelled = 0;  ///< of the others, those that are small only beside `typical`
  /// Of the large, those within the lowest bit that one side has set, as a sum that cancels leaves
  /// them.
  std::int64_t coarse = 0;
  std::int64_t filled = 0;  ///< of the large, where a side holds one byte repeated, as poison is

  /// "start", "end", "edges" or "seams" if all the large ones lie there, and otherwise empty.
  std::string place;
  int dimension = 0;
  std::int64_t width = 0;  ///< of the start or end, or from one seam to the next
  /// "transposed", "shifted" or "permuted" if the values are right but moved, and otherwise empty.
  std::string movement;
  std::vector<std::int64_t> shift;  ///< right[index] is left[index + shift]
};

/// Where two versions of one output differ.
struct Mismatch {
  std::string output;
  std::string left;  ///< what was compared, such as "cuda" and "kokkos"
  std::string right;
  std::int64_t count = 0;
  std::int64_t compared = 0;
  std::vector<std::int64_t> first_index;
  std::string left_value;  ///< decimal and hex
  std::string right_value;
  std::uint64_t max_ulps = 0;
  double max_absolute = 0;
  double max_relative = 0;
  std::string nearer_reference;       ///< `left`, `right`, "neither", or empty if unknown
  std::int64_t beyond_tolerance = 0;  ///< of `count`
  std::optional<Pattern> pattern = std::nullopt;
};

/// Whether every difference is of the size that rounding gives.
bool is_rounding(const Mismatch& mismatch);

}  // namespace parity
