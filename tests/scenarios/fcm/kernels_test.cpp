#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "parity/difference.hpp"
#include "scenarios/fcm/contract.hpp"
#include "scenarios/random.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAreArray;

class FcmKernels : public KernelTest {
 protected:
  /// Runs a problem, and holds its outputs to the reference and the audit.
  Arrays solve(const Problem& problem) const {
    Arrays outputs = run("fcm", problem);
    for (const Reference& reference : {fcm::reference(problem), fcm::audit(problem, outputs)}) {
      for (const auto& [name, elements] : reference) {
        const Array& output = outputs.at(name);
        const auto wrong = std::find_if(elements.begin(), elements.end(), [&](const Expected& e) {
          return !(std::abs(output.value(e.index) - e.value) <= e.bound);
        });
        EXPECT_TRUE(wrong == elements.end()) << name << " is wrong at " << wrong->index;
      }
    }
    return outputs;
  }

  Arrays cluster(Settings settings) const {
    settings.insert({{"stage", "cluster"}, {"rows", "200"}, {"features", "2"}});
    return solve(make_problem(scenario("fcm"), settings));
  }

  Arrays cluster_file(const std::string& name, Settings settings) const {
    settings.insert({"precision", "f64"});
    return solve(make_problem(scenario("fcm"), settings, 1, {data_file(name).value_or("")}));
  }
};

void expect_partition(const Arrays& outputs, double objective, double coefficient,
                      const std::vector<int>& sizes) {
  EXPECT_NEAR(outputs.at("objective").value(0) / objective, 1, 1e-11);
  const Array& membership = outputs.at("membership");
  const std::vector<double> u = membership.to_vector<double>();
  const std::int64_t clusters = membership.extent(1);
  std::vector<int> found(clusters);
  for (auto row = u.begin(); row != u.end(); row += clusters) {
    ++found[std::max_element(row, row + clusters) - row];
  }
  double squares = 0;
  for (const double share : u) squares += share * share;
  EXPECT_NEAR(squares / membership.extent(0), coefficient, 1e-7);
  EXPECT_THAT(found, UnorderedElementsAreArray(sizes));
}

TEST_P(FcmKernels, ZeroDistancesShareARowEqually) {
  const Array d = Array::from<float>({0, 5, -0.0F, 1, 0, 0, 0, 0, 3, 1e-45F, -0.0F, 7}, {3, 4});
  const Arrays outputs = solve(make_problem_from(scenario("fcm"), {{"distance", d}}));
  const std::vector<float> u = outputs.at("membership").to_vector<float>();
  EXPECT_THAT(u, ElementsAre(0.5, 0, 0.5, 0, 0.25, 0.25, 0.25, 0.25, 0, 0, 1, 0));
  EXPECT_TRUE(std::none_of(u.begin(), u.end(), [](float share) { return std::signbit(share); }));
}

TEST_P(FcmKernels, TinyAndHugeDistancesKeepTheirRatios) {
  const Array d = Array::from<float>(
      {0x1p-149F, 0x1p-148F, 0x1p-148F, 0x1p127F, 0x1p126F, 0x1p127F, 0x1p-149F, 0x1p127F, 0x1p99F},
      {3, 3});
  const Arrays outputs = solve(make_problem_from(scenario("fcm"), {{"distance", d}}));
  EXPECT_THAT(outputs.at("membership").to_vector<float>(),
              ElementsAre(0.5, 0.25, 0.25, 0.25, 0.5, 0.25, 1, 0, 0));
}

TEST_P(FcmKernels, ACentreWithoutWeightStaysWhereItIs) {
  const Arrays outputs =
      solve(make_problem_from(scenario("fcm"), {{"points", Array::from<float>({2, 2}, {2, 1})},
                                                {"start", Array::from<float>({2, 9}, {2, 1})}}));
  EXPECT_THAT(outputs.at("centres").to_vector<float>(), ElementsAre(2, 9));
  EXPECT_EQ(outputs.at("objective").value(0), 0);
  EXPECT_EQ(outputs.at("iterations").value(0), 1);
}

TEST_P(FcmKernels, APointOnCentresBelongsToThoseAlone) {
  for (const int clusters : {4, 16, 17, 65, 1024}) {
    // Centres at 0, 0, 1, and so near 0 that only an exact zero keeps them from taking a share.
    std::vector<float> start(clusters, 0x1p-60F);
    start[0] = start[clusters - 1] = 0;
    start[1] = 1;
    const Arrays outputs =
        solve(make_problem_from(scenario("fcm"), {{"points", Array::from<float>({0, 1}, {2, 1})},
                                                  {"start", Array::from(start, {clusters, 1})}}));
    std::vector<float> u(2 * start.size());
    u[0] = u[clusters - 1] = 0.5;
    u[clusters + 1] = 1;
    EXPECT_EQ(outputs.at("membership").to_vector<float>(), u) << clusters << " clusters";
    EXPECT_EQ(outputs.at("centres").to_vector<float>(), start) << clusters << " clusters";
    EXPECT_EQ(outputs.at("objective").value(0), 0) << clusters << " clusters";
  }
}

TEST_P(FcmKernels, PointsOfAnySizeMatchTheReference) {
  // Tuned takes another path for coordinates over 2^35.
  constexpr int rows = 520;
  const Random random(11, 0);
  for (const int exponent : {-45, 35, 36, 52}) {
    std::vector<float> points(std::size_t{rows} * 8);
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] = std::ldexp(static_cast<float>(random.below(2001, i, 0)) / 1000 - 1, exponent);
    }
    for (const char* clusters : {"3", "16", "37"}) {
      SCOPED_TRACE(concat(clusters, " clusters, up to 2^", exponent));
      solve(make_problem_from(scenario("fcm"), {{"points", Array::from(points, {rows, 8})}},
                              {{"clusters", clusters}, {"iterations", "1"}}));
    }
  }
}

TEST_P(FcmKernels, EachIterationContinuesTheLastAndLowersTheObjective) {
  Arrays before = cluster({{"iterations", "0"}});
  for (int iterations = 1; iterations <= 3; ++iterations) {
    Arrays after = cluster({{"iterations", concat(iterations)}});
    EXPECT_EQ(after.at("previous_centres").to_vector<float>(),
              before.at("centres").to_vector<float>());
    EXPECT_LT(after.at("objective").value(0), before.at("objective").value(0));
    before = std::move(after);
  }
}

TEST_P(FcmKernels, IterationsAfterTheStopChangeNothing) {
  for (const char* clusters : {"3", "17"}) {
    const Arrays stopped =
        cluster({{"clusters", clusters}, {"tolerance", "0.01"}, {"iterations", "40"}});
    const long double done = stopped.at("iterations").value(0);
    ASSERT_LT(done, 40);
    const Arrays counted =
        cluster({{"clusters", clusters}, {"tolerance", "0"}, {"iterations", concat(done)}});
    for (const char* name : {"centres", "membership", "objective"}) {
      EXPECT_EQ(stopped.at(name).to_vector<float>(), counted.at(name).to_vector<float>()) << name;
    }
  }
}

TEST_P(FcmKernels, RandomSizesMatchTheReference) {
  const Random random(2024, 0);
  for (std::uint32_t trial = 0; trial < 24; ++trial) {
    const bool clustering = trial % 3 == 0;
    const Settings settings = {
        {"stage", clustering ? "cluster" : "membership"},
        {"rows", concat(random.below(200, trial, 0))},
        {"clusters", concat(1 + random.below(clustering ? 40 : 90, trial, 1))},
        {"features", concat(1 + random.below(14, trial, 2))},
        {"iterations", "1"},
        {"zeros", trial % 4 == 1 ? "0.05" : "0"},
        {"precision", trial % 2 == 0 ? "f64" : "f32"}};
    SCOPED_TRACE(::testing::PrintToString(settings));
    solve(make_problem(scenario("fcm"), settings, trial));
  }
}

TEST_P(FcmKernels, IrisGivesThePublishedCentres) {
  PARITY_SKIP_WITHOUT_DATA();
  const Arrays outputs = cluster_file("fcm/iris_r.csv", {});
  expect_partition(outputs, 60.5057106295, 0.7833975, {50, 60, 40});

  const std::vector<double> flat = outputs.at("centres").to_vector<double>();
  std::vector<std::vector<double>> centres;
  for (auto row = flat.begin(); row != flat.end(); row += 4) centres.emplace_back(row, row + 4);
  std::sort(centres.begin(), centres.end());
  const double published[3][4] = {{5.003966, 3.414089, 1.482816, 0.2535463},
                                  {5.888932, 2.761069, 4.363952, 1.3973150},
                                  {6.775011, 3.052382, 5.646782, 2.0535467}};
  for (int i = 0; i < 12; ++i) EXPECT_NEAR(centres[i / 4][i % 4], published[i / 4][i % 4], 1e-6);
}

TEST_P(FcmKernels, OtherPublicFilesGiveTheirKnownObjectives) {
  PARITY_SKIP_WITHOUT_DATA();
  expect_partition(cluster_file("fcm/iris_uci.csv", {}), 60.5759555013, 0.7831956, {50, 60, 40});
  expect_partition(cluster_file("fcm/wine_data.csv", {{"columns", "1-13"}}), 1796082.75957,
                   0.7909399, {71, 61, 46});
  expect_partition(cluster_file("fcm/breast_cancer.csv", {{"columns", "1-30"}, {"clusters", "2"}}),
                   62075260.9973, 0.8969481, {438, 131});
}

TEST_P(FcmKernels, SumsByLanesHaveTheBytesOfSumsByTiles) {
  if (GetParam().variant != "tuned" || catalogue().fast_math) GTEST_SKIP() << "no lanes to compare";
  constexpr int rows = 2 * fcm::chunk_rows + 70;
  constexpr std::size_t features = 8;
  const Random random(13, 0);
  for (const int exponent : {-45, 0, 35}) {
    for (const float gap : {0.0F, 0x1p-74F, 0x1p-51F, 0x1p-49F, 1.0F}) {
      SCOPED_TRACE(concat("up to 2^", exponent, ", gap ", gap));
      std::vector<float> points(rows * features);
      for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = std::ldexp(static_cast<float>(random.below(2001, i, 0)) / 1000 - 1, exponent);
      }
      // The centres start on points of the first chunk, and the first beside one of the second.
      std::vector<float> start(points.begin(), points.begin() + 16 * features);
      std::fill_n(start.begin(), features, 0);
      std::fill_n(points.begin() + (fcm::chunk_rows + 77) * features, features, 0);
      start[0] = gap;
      const Arrays inputs = {{"points", Array::from(points, {rows, 8})},
                             {"start", Array::from(start, {16, 8})}};
      const auto digest_with = [&](const char* threads) {
        const Settings settings = {{"iterations", "2"}, {"threads", threads}};
        return digest(run("fcm", make_problem_from(scenario("fcm"), inputs, settings)));
      };
      EXPECT_EQ(digest_with("32"), digest_with("128"));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, FcmKernels, ::testing::ValuesIn(all_targets()), name_of_target);

}  // namespace
}  // namespace parity::testing
