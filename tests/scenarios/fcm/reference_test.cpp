#include "scenarios/fcm/contract.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

TEST(FcmReference, GivesMembershipsWorkedByHand) {
  const Array d = Array::from<float>({1, 2, 4, 0, 5, 0, 1e-44F, 1e-44F, 1e38F}, {3, 3});
  const std::vector<double> u = {4.0 / 7, 2.0 / 7, 1.0 / 7, 0.5, 0, 0.5, 0.5, 0.5, 0};
  const auto expected =
      fcm::reference(make_problem_from(scenario("fcm"), {{"distance", d}})).at("membership");
  ASSERT_EQ(expected.size(), u.size());
  for (const Expected& element : expected) {
    EXPECT_NEAR(element.value, u[element.index], 1e-15);
    EXPECT_LE(element.bound, 6e-7 * u[element.index] + 2e-38);
  }
}

/// Points 0, 1 and 3, from centres 0 and 3. The middle point's memberships are 4/5 and 1/5, so the
/// centres move to (16/25) / (41/25) and (1/25 + 3) / (26/25).
class FcmAudit : public ::testing::Test {
 protected:
  Reference audit(const std::vector<double>& centres, const char* iterations = "1") const {
    const Problem problem = make_problem_from(
        scenario("fcm"), {{"points", Array::from<double>({0, 1, 3}, {3, 1})}, {"start", start_}},
        {{"iterations", iterations}});
    return fcm::audit(problem, {{"centres", Array::from(centres, {2, 1})},
                                {"previous_centres", start_},
                                {"iterations", Array::from<int>({1}, {})}});
  }

 private:
  Array start_ = Array::from<double>({0, 3}, {2, 1});
};

TEST_F(FcmAudit, MovesTheCentresAsWorkedByHand) {
  const auto centres = audit({0, 3}).at("centres");
  ASSERT_EQ(centres.size(), 2);
  EXPECT_NEAR(centres[0].value, 16.0 / 41, 1e-15);
  EXPECT_NEAR(centres[1].value, 38.0 / 13, 1e-15);
  EXPECT_LT(centres[1].bound, 1e-13);
}

TEST_F(FcmAudit, TakesMembershipsAndObjectiveFromTheFinalCentres) {
  // Against centres 1 and 2 the distances are (1, 4), (0, 1) and (4, 1).
  const Reference expected = audit({1, 2});
  EXPECT_NEAR(expected.at("membership")[0].value, 0.8, 1e-15);
  EXPECT_NEAR(expected.at("membership")[2].value, 1, 1e-15);
  EXPECT_NEAR(expected.at("objective")[0].value, 1.6, 1e-15);
  EXPECT_LT(expected.at("objective")[0].bound, 1e-13);
}

TEST_F(FcmAudit, AllowsAnEarlyStopOnlyOnceTheCentresHaveSettled) {
  const Expected moving = audit({1, 2}, "9").at("iterations")[0];
  EXPECT_EQ(moving.value - moving.bound, 9);
  const Expected settled = audit({0, 3}, "9").at("iterations")[0];
  EXPECT_EQ(settled.value - settled.bound, 1);
  EXPECT_EQ(settled.value + settled.bound, 9);
}

}  // namespace
}  // namespace parity::testing
