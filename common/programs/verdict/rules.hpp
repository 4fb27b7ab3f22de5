#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "parity/programs.hpp"

namespace parity::programs {

inline constexpr Both<const char*> program_names = {"A", "B"};

/// What the user asks of a comparison.
struct Rules {
  std::optional<double> tolerance;
  /// Names of arrays or of reductions.
  std::vector<std::string> ignored;
  std::vector<std::string> only;
  std::vector<std::string> ignored_lines;
  /// Kernels that may put their values in any order.
  std::vector<std::string> any_order;
  /// Names of arrays or of kernels. An empty one leaves the other unpaired.
  std::vector<Both<std::string>> pairs;
  /// For runs in lockstep, where B has been given A's values as nearly as its types allow, but
  /// what the host then makes of them is rounded in its own way.
  bool snapped = false;
  /// What A printed when its arrays were disturbed, as its twin's are.
  std::string disturbed_output;
  /// The arrays that earlier runs showed each program to fill in any order.
  Both<std::set<std::string>> in_any_order;

  bool is_order_free(const std::string& kernel) const {
    return std::find(any_order.begin(), any_order.end(), kernel) != any_order.end();
  }
};

}  // namespace parity::programs
