#include "programs/lineup/overlay.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace parity::programs {
namespace {

/// A grid of 5 x 6 x `depth` distinct values, at the given strides.
std::vector<double> laid_out(std::int64_t size, int depth, const std::array<int, 3>& strides) {
  std::vector<double> values(size);
  for (int i = 0; i < 5 * 6 * depth; ++i) {
    values.at(i % 5 * strides[0] + i / 5 % 6 * strides[1] + i / 30 * strides[2]) = 2 + std::sin(i);
  }
  return values;
}

Column column_of(const std::vector<double>& values) {
  const Contents contents{
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}};
  return {contents, trace::plain_form(Scalar::f64), {0, Scalar::f64}};
}

void expect_overlaid(const std::vector<double>& a, const std::vector<double>& b,
                     const Shape& shape) {
  const Both<Column> columns{column_of(a), column_of(b)};
  const Overlay overlay = find_overlay(columns).value();
  EXPECT_EQ(overlay.shape, shape);
  EXPECT_EQ(overlay.gather(0, columns[0], Type::f64).to_vector<double>(),
            overlay.gather(1, columns[1], Type::f64).to_vector<double>());
}

TEST(Overlay, SeesThroughPaddingAndOrder) {
  const std::vector<double> plain = laid_out(30, 1, {6, 1, 0});
  expect_overlaid(plain, plain, {30});
  expect_overlaid(plain, laid_out(40, 1, {8, 1, 0}), {5, 6});
  expect_overlaid(plain, laid_out(48, 1, {1, 8, 0}), {5, 6});
  expect_overlaid(laid_out(210, 7, {42, 7, 1}), laid_out(210, 7, {1, 5, 30}), {5, 6, 7});
}

TEST(Overlay, ReversesAnyRankAndKeepsAComplexNumberTogether) {
  const Shape grid = {3, 4, 2, 5, 3};
  for (const std::int64_t width : {1, 2}) {
    std::vector<double> right(element_count(grid) * width);
    std::vector<double> left(right.size());
    for (std::int64_t index = 0; index < element_count(grid) * width; ++index) {
      std::int64_t rest = index / width;
      std::int64_t turned = 0;
      for (auto extent = grid.rbegin(); extent != grid.rend(); rest /= *extent++)
        turned = turned * *extent + rest % *extent;
      right[index] = left[turned * width + index % width] = 2 + std::sin(index);
    }
    Shape shape = grid;
    if (width > 1) shape.push_back(width);
    expect_overlaid(right, left, shape);
  }
}

TEST(Overlay, InventsNoneForUnrelatedArrays) {
  EXPECT_FALSE(
      find_overlay({column_of(laid_out(30, 1, {6, 1, 0})), column_of(std::vector(30, 9.0))}));
}

}  // namespace
}  // namespace parity::programs
