#include "programs/lineup/elements.hpp"

#include <cstring>

#include "programs/lineup/distance.hpp"

namespace parity::programs {
namespace {

std::vector<std::int64_t> divisors_of(std::int64_t number) {
  std::vector<std::int64_t> divisors;
  for (std::int64_t low = 2; low * low <= number; ++low) {
    if (number % low != 0) continue;
    divisors.push_back(low);
    if (low * low != number) divisors.push_back(number / low);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

/// Each has the first side's strides falling. The plainest come first.
std::vector<Overlay> possible_overlays(std::int64_t a, std::int64_t b) {
  std::vector<Overlay> all{{{std::min(a, b)}, {{{1}, {1}}}}};
  const auto near = [](std::int64_t x, std::int64_t y) {
    return std::max(x, y) <= std::min(x, y) * 5 / 4 + 128;
  };
  const std::vector<std::int64_t> pitches = divisors_of(b);
  for (const std::int64_t left : divisors_of(a)) {
    for (const std::int64_t right : pitches) {
      if (left != right && near(left, right) && near(a / left, b / right)) {
        all.push_back(
            {{std::min(a / left, b / right), std::min(left, right)}, {{{left, 1}, {right, 1}}}});
      }
      if (near(a / left, right) && near(left, b / right)) {
        all.push_back(
            {{std::min(a / left, right), std::min(left, b / right)}, {{{left, 1}, {1, right}}}});
      }
      if (a != b || a / left % right != 0 || a == left * right) continue;
      const std::int64_t planes = a / left / right;
      all.push_back(
          {{planes, right, left}, {{{right * left, left, 1}, {1, planes, planes * right}}}});
    }
  }
  return all;
}

/// Places where the values change, since a constant stretch fits any overlay.
std::vector<std::int64_t> telling_places(const Array& array) {
  constexpr std::size_t most = 256;
  std::vector<std::int64_t> places;
  std::int64_t every = 1;
  std::int64_t seen = 0;
  const std::size_t bytes = size_of(array.type());
  for (std::int64_t place = 1; place < array.size(); ++place) {
    const std::byte* element = array.bytes() + place * bytes;
    if (std::memcmp(element, element - bytes, bytes) == 0 || seen++ % every != 0) continue;
    if (array.value(place) != 0) places.push_back(place);
    if (places.size() < most) continue;
    for (std::size_t kept = 0; kept < most / 2; ++kept) places[kept] = places[2 * kept];
    places.resize(most / 2);
    every *= 2;
  }
  return places;
}

/// The mean number of digits that agree at `places` of the first array.
double agreement(const Overlay& overlay, const Both<Array>& arrays,
                 const std::vector<std::int64_t>& places) {
  double digits = 0;
  for (const std::int64_t place : places) {
    std::int64_t rest = place;
    std::int64_t other = 0;
    bool inside = true;
    for (std::size_t axis = 0; axis < overlay.shape.size(); ++axis) {
      const std::int64_t index = rest / overlay.strides[0][axis];
      rest %= overlay.strides[0][axis];
      inside = inside && index < overlay.shape[axis];
      other += index * overlay.strides[1][axis];
    }
    if (!inside) continue;
    digits += digits_at(
        static_cast<double>(std::abs(1 - arrays[1].value(other) / arrays[0].value(place))));
  }
  return places.empty() ? 0 : digits / static_cast<double>(places.size());
}

}  // namespace

Array Overlay::gather(int side, const Array& flat) const {
  Array grid(flat.type(), shape);
  const std::size_t bytes = size_of(flat.type());
  for (std::int64_t index = 0; index < grid.size(); ++index) {
    std::int64_t rest = index;
    std::int64_t place = 0;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      place += rest % shape[axis] * strides[side][axis];
    }
    std::memcpy(grid.bytes() + index * bytes, flat.bytes() + place * bytes, bytes);
  }
  return grid;
}

std::optional<Overlay> find_overlay(const std::vector<Both<Array>>& moments) {
  std::optional<Overlay> best;
  double most_digits = 3;
  for (const Both<Array>& arrays : moments) {
    const std::vector<std::int64_t> places = telling_places(arrays[0]);
    for (const Overlay& overlay : possible_overlays(arrays[0].size(), arrays[1].size())) {
      const double digits = agreement(overlay, arrays, places);
      if (digits <= most_digits) continue;
      best = overlay;
      most_digits = digits;
    }
  }
  return best;
}

}  // namespace parity::programs
