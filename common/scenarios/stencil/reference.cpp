#include <cmath>

#include "scenarios/input/numbers.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {

Reference reference(const Problem& problem) {
  constexpr std::int64_t most_checked = 1 << 18;
  const Array& x = problem.array("x");
  const Array weights =
      rounded_array(problem.parameters.reals("weights"), {taps}, x.type(), "weights");

  std::vector<Expected> y;
  for (const std::int64_t i : sample_indices(x.size(), most_checked, problem.seed)) {
    long double sum = 0;
    long double magnitude = 0;
    for (std::int64_t k = 0; k < taps; ++k) {
      const std::int64_t source = i + k - halo;
      if (source < 0 || source >= x.size()) continue;
      const long double term = weights.value(k) * x.value(source);
      sum += term;
      magnitude += std::abs(term);
    }
    // A term passes through at most five roundings; a sixth covers this sum's own.
    const long double bound =
        rounding_bound(x.type(), taps + 1) * magnitude + taps * smallest_subnormal(x.type());
    y.push_back({i, sum, bound});
  }
  return {{"y", y}};
}

}  // namespace parity::stencil
