#include <gmock/gmock.h>

#include "analyse/causes.hpp"
#include "tests/harness/fake_pair.hpp"

namespace parity::testing {
namespace {

TEST(ExplainUnavailable, VerdictsAndTimesStand) {
  Request request = fake_request();
  request.explain = true;
  const Record record = compare(fake_catalogue(twice_pair(twice)), request);
  EXPECT_EQ(exit_code(record), Exit::agreed);
  EXPECT_GT(record.results.at(0).backends.at("port").median_ms, 0);
  EXPECT_THAT(record.notes, ::testing::Contains(::testing::HasSubstr("--explain")));
}

}  // namespace
}  // namespace parity::testing
