#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "parity/difference.hpp"
#include "scenarios/random.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Problem from_numbers(const std::vector<double>& x, const Settings& settings) {
  return make_problem_from(scenario("stencil"), {{"x", Array::from(x)}}, settings);
}

Problem from_file(const std::string& path, const Settings& settings = {{"precision", "f64"}}) {
  return make_problem(scenario("stencil"), settings, 1, {path});
}

TEST(StencilReference, MatchesAHandWorkedCase) {
  const Problem problem = from_numbers({1, 2, 3}, {{"weights", "1,10,100,1000,10000"}});
  const Reference reference = scenario("stencil").reference(problem);
  std::vector<long double> values;
  for (const Expected& element : reference.at("y")) values.push_back(element.value);
  EXPECT_THAT(values, ElementsAre(32100, 3210, 321));
}

TEST(StencilReader, TakesTheLastNumericColumnUnlessOneIsNamed) {
  const TemporaryFolder folder;
  const std::string path = folder.write("x.csv", "day,level,site\n1,0.5,a\n2,1.5,b\n");
  EXPECT_THAT(from_file(path).array("x").to_vector<double>(), ElementsAre(0.5, 1.5));
  EXPECT_THAT(from_file(path, {{"column", "DAY"}}).array("x").to_vector<float>(),
              ElementsAre(1, 2));
}

TEST(StencilReader, RefusesTheFirstEmptyValueOfThePublicCo2File) {
  PARITY_SKIP_WITHOUT_DATA();
  EXPECT_THAT(refusal([] { from_file(data_file("signal/co2.csv").value_or("")); }),
              HasSubstr("co2.csv:8"));
}

using StencilKernels = KernelTest;

TEST_P(StencilKernels, SmoothTwelveNumbersInTilesOfFour) {
  const Problem ramp =
      from_numbers({16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192}, {{"tile", "4"}});
  EXPECT_THAT(run("stencil", ramp).at("y").to_vector<double>(),
              ElementsAre(17, 32, 48, 64, 80, 96, 112, 128, 144, 160, 163, 126));
}

TEST_P(StencilKernels, KeepTheSumOfThePublicSunspotSeries) {
  PARITY_SKIP_WITHOUT_DATA();
  const std::pair<const char*, double> sums[] = {{"signal/monthly-sunspots.csv", 144570.0},
                                                 {"signal/sunspots.csv", 15373.4}};
  for (const auto& [file, sum] : sums) {
    const Problem problem = from_file(data_file(file).value_or(""));
    const auto x = problem.array("x").to_vector<double>();
    const auto y = run("stencil", problem).at("y").to_vector<double>();
    // The weights add up to one, so only what spills over the ends is lost.
    const double spilled = (5 * (x.front() + x.back()) + x[1] + x[x.size() - 2]) / 16;
    EXPECT_THAT(std::accumulate(y.begin(), y.end(), spilled), DoubleNear(sum, 1e-7)) << file;
  }
}

TEST_P(StencilKernels, GiveTheSameBytesForAnyTileAndTeam) {
  const Random random(5, 0);
  for (int trial = 0; trial < 20; ++trial) {
    Settings settings = {{"n", concat(random.below(3000, trial, 0))},
                         {"precision", trial % 2 == 0 ? "f32" : "f64"}};
    const Array plain = run("stencil", make_problem(scenario("stencil"), settings, trial)).at("y");
    settings["tile"] = concat(8 + random.below(1017, trial, 1));
    settings["team_size"] = concat(1 + trial % 3);
    const Array tiled = run("stencil", make_problem(scenario("stencil"), settings, trial)).at("y");
    EXPECT_FALSE(find_mismatch(plain, tiled))
        << "n=" << settings["n"] << " tile=" << settings["tile"];
  }
}

INSTANTIATE_TEST_SUITE_P(All, StencilKernels, ::testing::ValuesIn(all_targets()), name_of_target);

}  // namespace
}  // namespace parity::testing
