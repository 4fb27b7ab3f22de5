#include "tests/programs/host_fixture.hpp"

namespace parity::testing {
namespace {

using Checkpoints = HostPrograms;

TEST_F(Checkpoints, AWrongStateThatWasUsedCountsThoughALaterKernelTakesItBack) {
  ASSERT_EQ(shell("parity trace --out a -- lookalikes predictor && "
                  "parity trace --out b -- lookalikes predictor bug=factor"),
            0)
      << err;
  EXPECT_EQ(compare("diff a b"), 1) << out;
  EXPECT_EQ(suspect(), "predict");
}

}  // namespace
}  // namespace parity::testing
