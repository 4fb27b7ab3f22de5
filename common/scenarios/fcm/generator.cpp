#include <algorithm>
#include <cmath>
#include <limits>

#include "scenarios/fcm/contract.hpp"
#include "scenarios/fcm/limits.hpp"
#include "scenarios/input/numbers.hpp"
#include "scenarios/random.hpp"

namespace parity::fcm {
namespace {

enum Stream : std::uint32_t { values_stream, choices_stream, clouds_stream };

template <class Real>
Array distances(const Parameters& parameters, std::uint64_t seed) {
  Array array =
      uniform_array(type_of<Real>(), {parameters.integer("rows"), parameters.integer("clusters")},
                    1.0 / 64, 1, seed, values_stream);
  const double zeros = parameters.real("zeros");
  const auto exponents = static_cast<int>(parameters.integer("exponents"));
  if (zeros == 0 && exponents == 0) return array;

  const Random random(seed, choices_stream);
  Real* d = array.data<Real>();
  const std::int64_t count = array.size();
#pragma omp parallel for if (count > 65536)
  for (std::int64_t i = 0; i < count; ++i) {
    const int exponent = static_cast<int>(random.below(2 * exponents + 1, i)) - exponents;
    const Real scaled = std::min(std::ldexp(d[i], exponent), std::numeric_limits<Real>::max());
    d[i] = random.uniform(i, 1) < zeros ? 0 : scaled;
  }
  return array;
}

/// One box-shaped cloud for each cluster, with its middle in [-1, 1) in every feature.
template <class Real>
Array points(const Parameters& parameters, std::uint64_t seed) {
  const std::int64_t rows = parameters.integer("rows");
  const std::int64_t features = parameters.integer("features");
  const auto clouds = static_cast<std::uint32_t>(
      std::min<std::int64_t>(parameters.integer("clusters"), most_centres));
  const double spread = parameters.real("spread");
  const Array middles =
      uniform_array(type_of<Real>(), {clouds, features}, -1, 1, seed, clouds_stream);
  Array array =
      uniform_array(type_of<Real>(), {rows, features}, -spread, spread, seed, values_stream);

  const Random random(seed, choices_stream);
  const Real* middle = middles.data<Real>();
  Real* x = array.data<Real>();
#pragma omp parallel for if (rows > 65536)
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t cloud = random.below(clouds, row);
    for (std::int64_t f = 0; f < features; ++f) {
      x[row * features + f] += middle[cloud * features + f];
    }
  }
  return array;
}

}  // namespace

void generate(Problem& problem) {
  const Parameters& parameters = problem.parameters;
  const bool is_f32 = parameters.precision() == Type::f32;
  if (is_clustering(parameters)) {
    problem.inputs["points"] = (is_f32 ? points<float> : points<double>)(parameters, problem.seed);
  } else {
    problem.inputs["distance"] =
        (is_f32 ? distances<float> : distances<double>)(parameters, problem.seed);
  }
}

}  // namespace parity::fcm
