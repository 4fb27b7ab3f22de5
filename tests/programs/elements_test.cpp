#include "programs/lineup/elements.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace parity::programs {
namespace {

/// A grid of 5 x 6 x `depth` distinct values, at the given strides.
Array laid_out(std::int64_t size, int depth, const std::array<int, 3>& strides) {
  std::vector<double> values(size);
  for (int i = 0; i < 5 * 6 * depth; ++i) {
    values.at(i % 5 * strides[0] + i / 5 % 6 * strides[1] + i / 30 * strides[2]) = 2 + std::sin(i);
  }
  return Array::from(values);
}

void expect_overlaid(const Array& a, const Array& b, const Shape& shape) {
  const Overlay overlay = find_overlay({{a, b}}).value();
  EXPECT_EQ(overlay.shape, shape);
  EXPECT_EQ(overlay.gather(0, a).to_vector<double>(), overlay.gather(1, b).to_vector<double>());
}

TEST(Overlay, SeesThroughPaddingAndOrder) {
  const Array plain = laid_out(30, 1, {6, 1, 0});
  expect_overlaid(plain, plain, {30});
  expect_overlaid(plain, laid_out(40, 1, {8, 1, 0}), {5, 6});
  expect_overlaid(plain, laid_out(48, 1, {1, 8, 0}), {5, 6});
  expect_overlaid(laid_out(210, 7, {42, 7, 1}), laid_out(210, 7, {1, 5, 30}), {5, 6, 7});
}

TEST(Overlay, InventsNoneForUnrelatedArrays) {
  EXPECT_FALSE(find_overlay({{laid_out(30, 1, {6, 1, 0}), Array::from(std::vector(30, 9.0))}}));
}

}  // namespace
}  // namespace parity::programs
