#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace parity {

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
};

}  // namespace parity
