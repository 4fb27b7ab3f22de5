// --explain from end to end without a GPU, where it has only the outputs to go by.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/pairs/fake_pair.hpp"

namespace parity::testing {
namespace {

Record explained_on_host(const FakeKernel& port) {
  Request request = fake_request();
  request.explain = true;
  return compare(fake_catalogue(twice_pair(port)), request);
}

/// The kinds of the causes, if the port does `after` once it has the right answer.
std::string causes_if(const FakeKernel& after) {
  const Record record = explained_on_host([after](const float* x, float* y, std::int64_t n) {
    twice(x, y, n);
    after(x, y, n);
  });
  std::vector<std::string> kinds;
  for (const Finding& finding : record.results.at(0).findings) {
    if (finding.effect == Effect::cause) kinds.push_back(finding.kind_name());
  }
  return join(kinds);
}

TEST(ExplainOnHost, VerdictsAndTimesStand) {
  const Record record = explained_on_host(twice);
  EXPECT_EQ(exit_code(record), Exit::agreed);
  EXPECT_GT(record.results.at(0).backends.at("port").median_ms, 0);
  EXPECT_THAT(record.notes, ::testing::Contains(::testing::HasSubstr("--explain")));
}

TEST(ExplainOnHost, TellsRoundingFromLogic) {
  EXPECT_EQ(causes_if([](auto, float* y, auto) { y[50] = std::nextafter(y[50], 9.0F); }),
            "unknown rounding");
  EXPECT_EQ(causes_if([](auto, float* y, auto n) { std::fill_n(y, n, 3.0F); }), "logic");
}

TEST(ExplainOnHost, TellsWhereTheWrongValuesLie) {
  EXPECT_EQ(causes_if([](auto, float* y, auto n) { y[n - 1] = 0; }), "edge");
  EXPECT_EQ(causes_if([](auto, float* y, auto n) { std::rotate(y, y + 1, y + n); }), "shifted");
}

TEST(ExplainOnHost, TellsAStrayReadFromARace) {
  EXPECT_EQ(causes_if([](const float* x, float* y, auto n) { y[n - 1] = x[n]; }), "stray read");
  float runs = 0;
  EXPECT_EQ(causes_if([&](auto, float* y, auto) { y[50] = ++runs; }), "race");
}

}  // namespace
}  // namespace parity::testing
