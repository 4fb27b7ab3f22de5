#pragma once

#include <string>
#include <vector>

#include "parity/result.hpp"

namespace parity::report {

/// Between the values of an environment's field, where merged records disagree on it.
inline constexpr const char* mixed_separator = " | ";

/// All the results that one kind of machine gave with one build.
struct Setup {
  std::string label;  ///< what tells it from the others, such as "NVIDIA H200, Kokkos 4.7.1"
  Record record;
};

std::vector<Setup> by_setup(const std::vector<Record>& records);

}  // namespace parity::report
