#include "kokkos/league.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "tests/support.hpp"

namespace parity::testing {
namespace {

TEST(League, TheLastRankPlusTheSizeFitsAnInt) {
  const std::int64_t size = league_of(most_teams);
  EXPECT_LE(size - 1 + size, std::numeric_limits<int>::max());
  EXPECT_THAT(refusal([] { league_of(most_teams + 1); }), ::testing::HasSubstr("1073741825 teams"));
}

}  // namespace
}  // namespace parity::testing
