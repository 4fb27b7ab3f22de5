#include <gmock/gmock.h>

#include <numeric>

#include "scenarios/overheads/contract.hpp"
#include "tests/support.hpp"

namespace parity::overheads {
namespace {

using ::testing::ElementsAre;

/// Three elements, from the table 10, 11, 12 and so on.
Problem worked_problem(const std::string& operation) {
  std::vector<std::uint32_t> table(table_size);
  std::iota(table.begin(), table.end(), 10);
  return make_problem_from(testing::scenario("overheads"), {{"table", Array::from(table)}},
                           {{"operation", operation}, {"n", "3"}});
}

class OverheadsKernels : public testing::KernelTest {
 protected:
  std::vector<std::uint32_t> y_of(const std::string& operation) const {
    return run("overheads", worked_problem(operation)).at("y").to_vector<std::uint32_t>();
  }
};

TEST_P(OverheadsKernels, WorkedCases) {
  for (const char* operation : {"range", "team", "view"}) {
    EXPECT_THAT(y_of(operation), ElementsAre(10, 11, 12)) << operation;
  }
  EXPECT_THAT(y_of("team-scratch"), ElementsAre(137, 136, 135));
  EXPECT_THAT(y_of("large-functor"), ElementsAre(10, 12, 14));
  EXPECT_THAT(run("overheads", worked_problem("reduction")).at("sum").to_vector<Sum>(),
              ElementsAre(33));
}

std::vector<testing::Target> direct_targets() {
  std::vector<testing::Target> targets;
  for (const testing::Target& target : testing::all_targets()) {
    if (target.variant == "direct") targets.push_back(target);
  }
  return targets;
}

INSTANTIATE_TEST_SUITE_P(All, OverheadsKernels, ::testing::ValuesIn(direct_targets()),
                         testing::name_of_target);

TEST(OverheadsScenario, RefusesATableOfAnotherSize) {
  const Array table = Array::from(std::vector<std::uint32_t>{1, 2, 3});
  EXPECT_THAT(testing::refusal([&] {
                make_problem_from(scenario(), {{"table", table}});
              }),
              ::testing::HasSubstr("table has 3 entries"));
}

}  // namespace
}  // namespace parity::overheads
