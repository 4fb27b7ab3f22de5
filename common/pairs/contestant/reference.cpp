#include "parity/reference.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace parity {

std::vector<Expected> expect_all(const Array& values, double absolute, double relative) {
  std::vector<Expected> expected(values.size());
  for (std::int64_t i = 0; i < values.size(); ++i) {
    const long double value = values.value(i);
    expected[i] = {i, value, absolute + relative * std::abs(value)};
  }
  return expected;
}

std::vector<std::int64_t> sample_indices(std::int64_t count, std::int64_t most,
                                         std::uint64_t seed) {
  std::vector<std::int64_t> indices(std::min(count, most));
  std::iota(indices.begin(), indices.end(), 0);
  if (count <= most) return indices;

  // One index from each of `most` equal strata, so that none repeats and no region is missed.
  std::mt19937_64 random(seed);
  const auto start = [&](std::int64_t stratum) {
    return stratum * (count / most) + std::min(stratum, count % most);
  };
  for (std::int64_t& index : indices) {
    index = start(index) + static_cast<std::int64_t>(random() % (start(index + 1) - start(index)));
  }
  if (most > 0) indices.front() = 0;
  if (most > 1) indices.back() = count - 1;
  return indices;
}

}  // namespace parity
