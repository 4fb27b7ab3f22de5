#include "parity/difference.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <limits>

#include "core/model/pattern.hpp"

namespace parity {
namespace {

template <class T>
std::uint64_t bits_of(T value) {
  std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits = 0;
  if constexpr (std::is_floating_point_v<T>) {
    std::memcpy(&bits, &value, sizeof(T));
  } else {
    bits = static_cast<std::make_unsigned_t<T>>(value);
  }
  return bits;
}

/// Numbers the values of T in rising order, with -0 one step below +0.
template <class T>
std::uint64_t rank_of(T value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
  const std::uint64_t bits = bits_of(value);
  if (std::is_floating_point_v<T> && (bits & sign) != 0) return (sign - 1) - (bits ^ sign);
  return std::is_signed_v<T> ? bits ^ sign : bits;
}

template <class T>
void count_difference(T left, T right, const std::optional<Tolerance>& tolerance,
                      Mismatch& mismatch) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const bool finite = std::isfinite(left) && std::isfinite(right);
  const bool ordered = !std::isnan(left) && !std::isnan(right);
  const std::uint64_t ulps =
      ordered ? std::max(rank_of(left), rank_of(right)) - std::min(rank_of(left), rank_of(right))
              : std::numeric_limits<std::uint64_t>::max();
  const long double a = left;
  const long double b = right;
  const double absolute = finite ? static_cast<double>(std::abs(a - b)) : infinity;
  const double relative =
      !finite  ? infinity
      : a == b ? 0
               : static_cast<double>(std::abs(a - b) / std::max(std::abs(a), std::abs(b)));
  ++mismatch.count;
  mismatch.max_ulps = std::max(mismatch.max_ulps, ulps);
  mismatch.max_absolute = std::max(mismatch.max_absolute, absolute);
  mismatch.max_relative = std::max(mismatch.max_relative, relative);
  const bool tolerated = tolerance && finite &&
                         (ulps <= tolerance->ulps || absolute <= tolerance->absolute ||
                          relative <= tolerance->relative);
  if (!tolerated) ++mismatch.beyond_tolerance;
}

}  // namespace

std::vector<std::int64_t> coordinates(const Shape& shape, std::int64_t index) {
  std::vector<std::int64_t> place(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 0;) {
    place[dimension] = index % shape[dimension];
    index /= shape[dimension];
  }
  return place;
}

std::optional<Mismatch> find_mismatch(const Array& left, const Array& right,
                                      const std::optional<Tolerance>& tolerance) {
  if (left.type() != right.type() || left.shape() != right.shape()) {
    refuse("cannot compare ", name_of(left.type()), describe(left.shape()), " with ",
           name_of(right.type()), describe(right.shape()));
  }
  if (left.size() == 0 || std::memcmp(left.bytes(), right.bytes(), left.size_bytes()) == 0) {
    return std::nullopt;
  }

  Mismatch mismatch;
  mismatch.compared = left.size();
  visit_type(left.type(), [&](auto element) {
    using T = decltype(element);
    const T* a = left.data<T>();
    const T* b = right.data<T>();
    for (std::int64_t i = 0; i < left.size(); ++i) {
      if (bits_of(a[i]) == bits_of(b[i]) || (std::isnan(a[i]) && std::isnan(b[i]))) continue;
      const bool first = mismatch.count == 0;
      const bool all_tolerated = mismatch.beyond_tolerance == 0;
      count_difference(a[i], b[i], tolerance, mismatch);
      // The element to show is the first that fails, or failing that the first that differs.
      if (first || (all_tolerated && mismatch.beyond_tolerance > 0)) {
        mismatch.first_index = coordinates(left.shape(), i);
        mismatch.left_value = describe_element(left, i);
        mismatch.right_value = describe_element(right, i);
      }
    }
  });
  if (mismatch.count == 0) return std::nullopt;
  mismatch.pattern = pattern_of(left, right);
  return mismatch;
}

std::string describe_element(const Array& array, std::int64_t index) {
  return visit_type(array.type(), [&](auto element) {
    element = array.data<decltype(element)>()[index];
    std::array<char, 32> decimal{};
    std::to_chars(decimal.data(), decimal.data() + decimal.size() - 1, element);
    return concat(decimal.data(), " (0x", std::hex, std::setfill('0'),
                  std::setw(2 * sizeof(element)), bits_of(element), ')');
  });
}

}  // namespace parity
