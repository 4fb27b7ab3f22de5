#include "pairs/measure/against_reference.hpp"

#include <cmath>
#include <limits>

#include "parity/difference.hpp"

namespace parity {
namespace {

/// The nearest value that T holds.
template <class T>
T nearest(long double value) {
  if constexpr (std::is_integral_v<T>) {
    value =
        std::clamp<long double>(std::isnan(value) ? 0 : std::round(value),
                                std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max());
  }
  return static_cast<T>(value);
}

long double error_of(const Array& actual, const Expected& expected) {
  if (expected.index < 0 || expected.index >= actual.size()) {
    refuse("the reference expects element ", expected.index, " of ", actual.size());
  }
  const long double value = actual.value(expected.index);
  if (std::isfinite(value) && std::isfinite(expected.value))
    return std::abs(value - expected.value);
  // An infinity is right where the exact value overflows the output's type.
  const long double rounded =
      actual.type() == Type::f32 ? nearest<float>(expected.value) : nearest<double>(expected.value);
  const bool same = value == rounded || (std::isnan(value) && std::isnan(rounded));
  return same ? 0 : std::numeric_limits<long double>::infinity();
}

}  // namespace

std::optional<Mismatch> find_mismatch(const Array& actual, const std::vector<Expected>& expected,
                                      double slack) {
  std::vector<const Expected*> missed;
  for (const Expected& element : expected) {
    const long double error = error_of(actual, element);
    if (error != 0 && !(error <= slack * element.bound)) missed.push_back(&element);
  }
  if (missed.empty()) return std::nullopt;

  // Distances are those to the nearest value that the output's type holds.
  Array got(actual.type(), {static_cast<std::int64_t>(missed.size())});
  Array wanted(actual.type(), got.shape());
  visit_type(actual.type(), [&](auto element) {
    using T = decltype(element);
    for (std::size_t i = 0; i < missed.size(); ++i) {
      got.data<T>()[i] = actual.data<T>()[missed[i]->index];
      wanted.data<T>()[i] = nearest<T>(missed[i]->value);
    }
  });
  Mismatch mismatch = find_mismatch(got, wanted).value_or(Mismatch{});
  mismatch.count = mismatch.beyond_tolerance = got.size();
  mismatch.compared = static_cast<std::int64_t>(expected.size());
  mismatch.first_index = coordinates(actual.shape(), missed.front()->index);
  mismatch.left_value = describe_element(got, 0);
  mismatch.right_value = describe_element(wanted, 0);
  if (missed.front()->bound > 0)
    mismatch.right_value += concat(" +- ", slack * missed.front()->bound);
  return mismatch;
}

long double distance(const Array& actual, const std::vector<Expected>& expected) {
  long double sum = 0;
  for (const Expected& element : expected) sum += error_of(actual, element);
  return sum;
}

}  // namespace parity
