#include "tests/programs/fixture.hpp"

namespace parity::testing {
namespace {

class CudaWays : public WholePrograms {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(catalogue().backend("cuda"))) skip_without_gpu(*reason);
  }
};

TEST_F(CudaWays, EachWayToLaunchIsFollowed) {
  for (const std::string way : {"plain", "pool", "pitched", "table", "hidden", "constant",
                                "streams", "threads", "reset", "mapped", "unload"}) {
    SCOPED_TRACE(way);
    EXPECT_EQ(programs("cuda_ways plain", "cuda_ways " + way + " wrong"), 1);
    EXPECT_EQ(suspect(), "advance");
    EXPECT_EQ(divergence().suspect.value().launch[0], 17);
    EXPECT_THAT(divergence().suspect.value().elements.value().first_index, ElementsAre(77));
  }
}

TEST_F(CudaWays, AGraphIsOneLaunch) {
  EXPECT_EQ(programs("cuda_ways plain", "cuda_ways graph wrong"), 1);
  EXPECT_EQ(suspect(), "(graph)");
}

TEST_F(CudaWays, AFaultOrAKillLeavesATrace) {
  for (const std::string way : {"fault", "killed"}) {
    EXPECT_EQ(programs("cuda_ways plain", "cuda_ways " + way + " wrong"), 4) << way;
    EXPECT_EQ(suspect(), "advance") << way;
  }
}

}  // namespace
}  // namespace parity::testing
