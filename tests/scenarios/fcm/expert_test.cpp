// The expert has kernels where tuned sums by lanes, and elsewhere falls back.
#include "tests/scenarios/expert_test.hpp"

#include <cmath>

#include "scenarios/fcm/contract.hpp"
#include "scenarios/random.hpp"

namespace parity::fcm {
namespace {

using FcmExpert = testing::ExpertTest;

Problem whole_block(int rows, Settings more = {}) {
  more.insert({{"stage", "cluster"},
               {"rows", concat(rows)},
               {"features", "8"},
               {"clusters", "16"},
               {"threads", "32"},
               {"iterations", "3"}});
  return make_problem(testing::scenario("fcm"), more);
}

TEST_F(FcmExpert, TakesEveryEndOfAWarpSpanChunkAndTree) {
  for (const int rows : {0, 1, 31, 33, 255, 257, 511, 512, 513, 2047, 2048, 2049, 35 * chunk_rows,
                         (2 * tree_lanes + 35) * chunk_rows + 5}) {
    SCOPED_TRACE(rows);
    run_beside_tuned("fcm", whole_block(rows));
  }
}

TEST_F(FcmExpert, StopsAtTheSameIteration) {
  const Arrays outputs =
      run_beside_tuned("fcm", whole_block(5000, {{"iterations", "100"}, {"tolerance", "0.01"}}));
  EXPECT_LT(outputs.at("iterations").value(0), 100);
}

TEST_F(FcmExpert, TakesPointsOfAnySizeOnOrNearACentre) {
  constexpr int rows = 3 * chunk_rows;
  constexpr std::size_t features = 8;
  const Random random(12, 0);
  for (const int exponent : {-45, -20, 0, 35}) {
    for (const float gap : {0.0F, 0x1p-74F, 0x1p-65F, 0x1p-51F, 0x1p-49F, 0x1p-20F}) {
      std::vector<float> points(rows * features);
      for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = std::ldexp(static_cast<float>(random.below(2001, i, 0)) / 1000 - 1, exponent);
      }
      // The centres start on points of the first chunk, and the first beside one of the second.
      std::vector<float> start(points.begin(), points.begin() + 16 * features);
      std::fill_n(start.begin(), features, 0);
      std::fill_n(points.begin() + (chunk_rows + 77) * features, features, 0);
      start[0] = gap;
      for (const char* iterations : {"0", "1"}) {
        SCOPED_TRACE(concat("up to 2^", exponent, ", gap ", gap, ", iterations ", iterations));
        run_beside_tuned("fcm", make_problem_from(testing::scenario("fcm"),
                                                  {{"points", Array::from(points, {rows, 8})},
                                                   {"start", Array::from(start, {16, 8})}},
                                                  {{"iterations", iterations}, {"threads", "32"}}));
      }
    }
  }
}

}  // namespace
}  // namespace parity::fcm
