#include "scenarios/input/numbers.hpp"

#include <cmath>
#include <limits>

#include "parity/error.hpp"
#include "scenarios/random.hpp"

namespace parity {
namespace {

template <class Real>
void fill_uniform(Array& array, double low, double high, const Random& random) {
  // One Philox call gives 128 bits: four floats or two doubles.
  constexpr int per_call = Pack<Real>::size;
  Real* values = array.data<Real>();
  const std::int64_t count = array.size();
#pragma omp parallel for if (count > 65536)
  for (std::int64_t first = 0; first < count; first += per_call) {
    const Random::Words words = random.words(first / per_call);
    for (int k = 0; k < per_call && first + k < count; ++k) {
      double unit = 0;
      if constexpr (per_call == 4) {
        unit = (words.v[k] >> 8) * 0x1p-24;
      } else {
        const std::uint64_t bits = std::uint64_t{words.v[2 * k]} << 21 | words.v[2 * k + 1] >> 11;
        unit = static_cast<double>(bits) * 0x1p-53;
      }
      values[first + k] = static_cast<Real>(low + (high - low) * unit);
    }
  }
}

template <class Real>
std::int64_t first_not_finite(const Array& array) {
  const Real* values = array.data<Real>();
  const std::int64_t count = array.size();
  std::int64_t first = count;
#pragma omp parallel for reduction(min : first) if (count > 65536)
  for (std::int64_t i = 0; i < count; ++i) {
    if (!std::isfinite(values[i]) && i < first) first = i;
  }
  return first;
}

}  // namespace

long double rounding_bound(Type type, long double roundings) {
  const long double total = roundings * (type == Type::f32 ? 0x1p-24L : 0x1p-53L);
  return total < 1 ? total / (1 - total) : std::numeric_limits<long double>::infinity();
}

long double smallest_subnormal(Type type) {
  return type == Type::f32 ? std::numeric_limits<float>::denorm_min()
                           : std::numeric_limits<double>::denorm_min();
}

Array rounded_array(const std::vector<double>& values, Shape shape, Type type,
                    const std::string& what) {
  if (type == Type::f64) return Array::from(values, std::move(shape));
  for (const double value : values) {
    if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
      refuse(what, ": ", value, " is too large for f32; use --set precision=f64");
    }
  }
  return Array::from(std::vector<float>(values.begin(), values.end()), std::move(shape));
}

Array uniform_array(Type type, Shape shape, double low, double high, std::uint64_t seed,
                    std::uint32_t stream) {
  Array array(type, std::move(shape));
  const auto fill = type == Type::f32 ? fill_uniform<float> : fill_uniform<double>;
  fill(array, low, high, Random(seed, stream));
  return array;
}

void require_finite(const Array& array, const std::string& what) {
  const std::int64_t first =
      array.type() == Type::f32 ? first_not_finite<float>(array) : first_not_finite<double>(array);
  if (first < array.size()) {
    refuse(what, ": element ", first, " is ", array.value(first), ", but must be finite");
  }
}

}  // namespace parity
