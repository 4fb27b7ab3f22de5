#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <cmath>
#include <limits>

#include "parity/difference.hpp"

namespace parity {
namespace {

template <class Real>
void hash_floats(XXH3_state_t& state, const Array& array) {
  constexpr std::int64_t chunk_size = 4096;
  std::vector<Real> chunk(chunk_size);
  const Real* values = array.data<Real>();
  for (std::int64_t first = 0; first < array.size(); first += chunk_size) {
    const std::int64_t count = std::min(chunk_size, array.size() - first);
    std::transform(values + first, values + first + count, chunk.begin(), [](Real value) {
      return std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value;
    });
    XXH3_64bits_update(&state, chunk.data(), count * sizeof(Real));
  }
}

}  // namespace

std::string digest(const Arrays& arrays) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  for (const auto& [name, array] : arrays) {
    const std::string heading = concat(name, ' ', name_of(array.type()), describe(array.shape()));
    XXH3_64bits_update(&state, heading.data(), heading.size());
    if (array.type() == Type::f32) {
      hash_floats<float>(state, array);
    } else if (array.type() == Type::f64) {
      hash_floats<double>(state, array);
    } else {
      XXH3_64bits_update(&state, array.bytes(), array.size_bytes());
    }
  }
  return fmt::format("{:016x}", XXH3_64bits_digest(&state));
}

}  // namespace parity
