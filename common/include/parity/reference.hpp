#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "parity/array.hpp"

namespace parity {

/// What one element of an output should be.
struct Expected {
  std::int64_t index = 0;  ///< row-major
  long double value = 0;   ///< wide enough for any 64-bit integer
  long double bound = 0;   ///< the largest distance that rounding can explain
};

/// Expected elements by output name: all of them, or a sample.
using Reference = std::map<std::string, std::vector<Expected>>;

/// Expects every element of `values`, each within `absolute + relative * |value|`.
std::vector<Expected> expect_all(const Array& values, double absolute = 0, double relative = 0);

/// Rising indices below `count`: all if there are at most `most`, else the two ends and a seeded
/// sample of the rest.
std::vector<std::int64_t> sample_indices(std::int64_t count, std::int64_t most, std::uint64_t seed);

}  // namespace parity
