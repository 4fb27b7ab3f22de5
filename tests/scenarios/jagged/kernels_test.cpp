#include <algorithm>
#include <cmath>

#include "scenarios/random.hpp"
#include "tests/scenarios/jagged/series.hpp"

namespace parity::testing {
namespace {

struct Answer {
  Rows rows;
  std::vector<double> covariance;
  std::vector<double> overlap;
};

std::vector<Answer> worked_examples() {
  constexpr std::int64_t earliest = std::numeric_limits<std::int64_t>::min();
  return {
      // (0,4] meets (1,2] and (2,6]; (4,6] meets (2,6] and only touches (6,9].
      {{{{0, 10, 99}, {4, 12, 2}, {6, 11, 3}}, {{1, 0}, {2, 5, 7}, {6, 8, 10}, {9, 108, 1}}},
       {5, 13, 13, 10034},
       {13, 64, 64, 150}},
      // (5,5] counts strictly inside (0,9], but not against itself or an interval that ends at 5.
      {{{{0, 0}, {5, 1}, {5, 11}, {5, 111}, {9, 1111}}, {{0, 0}, {9, 2}}, {{5, 0}, {5, 3}, {7, 7}}},
       {1000001, 2222, 4000, 2222, 4, 14, 4000, 14, 16},
       {2, 4, 1, 4, 1, 2, 1, 2, 1}},
      // Times may span all of 64 bits, and may agree in their lower 32.
      {{{{earliest, 0}, {1LL << 32, 1}, {jagged::never - 1, 3}},
        {{-1, 0}, {0, 5}, {1LL << 33, 12}},
        {}},
       {5, 26, 0, 26, 74, 0, 0, 0, 0},
       {2, 3, 0, 3, 2, 0, 0, 0, 0}}};
}

/// The definition, word for word: every interval against every interval.
Answer by_definition(const Rows& rows) {
  Answer answer{rows, {}, {}};
  for (const auto& a : rows) {
    for (const auto& b : rows) {
      double covariance = 0;
      double overlap = 0;
      for (std::size_t k = 1; k < a.size(); ++k) {
        const Tick* p = &a[k];
        for (const Tick* q = b.data(); q != b.data() + b.size(); ++q) {
          if (q == b.data() || p[-1].time >= q->time || q[-1].time >= p->time) continue;
          covariance += (p->value - p[-1].value) * (q->value - q[-1].value);
          overlap += p->weight * q->weight;
        }
      }
      answer.covariance.push_back(covariance);
      answer.overlap.push_back(overlap);
    }
  }
  return answer;
}

/// Small whole numbers, so that every order of arithmetic is exact. Rows start at different times,
/// and differ in how often a time repeats. A long pause makes nearby times share a key.
std::vector<Answer> random_examples() {
  std::vector<Answer> answers;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Random random(seed, 0);
    std::uint64_t index = 0;
    const auto below = [&](std::uint32_t limit) { return random.below(limit, index++); };
    Rows rows(1 + below(seed % 2 == 0 ? 40 : 4));
    for (auto& row : rows) {
      row.resize(below(2400 / rows.size()) >> below(3));
      const std::uint32_t run = 1 + (below(200) >> below(12));
      const std::uint32_t gap = 1 + below(6);
      std::int64_t time = static_cast<std::int64_t>(below(20)) - 10;
      for (Tick& tick : row) {
        if (below(run) == 0) time += 1 + below(gap);
        tick = {time > 40 && seed % 3 == 0 ? time + (1LL << 50) : time, below(100) - 50.0,
                below(100) - 20.0};
      }
    }
    answers.push_back(by_definition(rows));
  }
  return answers;
}

const std::vector<Answer>& exact_answers() {
  static const std::vector<Answer> answers = [] {
    std::vector<Answer> all = worked_examples();
    for (const Answer& answer : random_examples()) all.push_back(answer);
    return all;
  }();
  return answers;
}

TEST(JaggedReference, GivesExactAnswers) {
  for (const Answer& answer : exact_answers()) {
    const Reference reference = jagged::reference(problem_of(answer.rows));
    ASSERT_EQ(reference.at("overlap").size(), answer.overlap.size());
    for (std::size_t pair = 0; pair < answer.overlap.size(); ++pair) {
      ASSERT_EQ(reference.at("covariance")[pair].value, answer.covariance[pair]);
      ASSERT_EQ(reference.at("overlap")[pair].value, answer.overlap[pair]);
    }
  }
}

TEST(JaggedReference, BoundsAreFarBelowOneTerm) {
  // Generated increments are about 0.03, and weights about 1.
  const Reference reference =
      jagged::reference(make_problem(scenario("jagged"), {{"rows", "2"}, {"max_ticks", "200000"}}));
  for (const Expected& expected : reference.at("covariance")) EXPECT_LT(expected.bound, 1e-8);
  for (const Expected& expected : reference.at("overlap")) EXPECT_LT(expected.bound, 1e-4);
}

class JaggedKernels : public KernelTest {
 protected:
  /// `upper` is the upper triangle of the covariance, row by row.
  void expect_known(const std::vector<std::string>& files, const char* log,
                    const std::vector<double>& upper) const {
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const std::string& file : files) paths.push_back(data_file("ticks/" + file).value_or(""));
    const Problem problem = make_problem(scenario("jagged"), {{"log", log}}, 1, paths);
    const Array covariance = run("jagged", problem).at("covariance");
    const std::int64_t rows = covariance.extent(0);
    ASSERT_EQ(upper.size(), rows * (rows + 1) / 2);
    auto known = upper.begin();
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t j = i; j < rows; ++j, ++known) {
        EXPECT_NEAR(covariance.value(i * rows + j), *known, 1e-11 * *known) << i << ", " << j;
        EXPECT_EQ(covariance.value(i * rows + j), covariance.value(j * rows + i));
      }
    }
  }
};

TEST_P(JaggedKernels, GiveExactAnswers) {
  for (const Answer& answer : exact_answers()) {
    const Arrays outputs = run("jagged", problem_of(answer.rows));
    ASSERT_EQ(outputs.at("covariance").to_vector<double>(), answer.covariance);
    ASSERT_EQ(outputs.at("overlap").to_vector<double>(), answer.overlap);
  }
}

TEST_P(JaggedKernels, LoseNothingToLargeValuesOrToAHugeWeightFarAway) {
  Rows rows(2);
  for (int k = 0; k < 400; ++k) rows[0].push_back({2 * k, 1e15 + k, k == 1 ? 1e30 : 1});
  for (int k = 100; k < 300; ++k) rows[1].push_back({2 * k + 1, 1e15 - k, 1});
  const Arrays outputs = run("jagged", problem_of(rows));
  EXPECT_EQ(outputs.at("covariance").value(1), -398);
  EXPECT_EQ(outputs.at("overlap").value(1), 398);
}

TEST_P(JaggedKernels, StayWithinTheBoundWhenWeightsCancel) {
  Rows rows(2);
  for (int k = 0; k < 200; ++k) rows[0].push_back({2 * k, 0, k == 1 ? 1e12 : 0.1});
  for (int k = 5; k < 20; ++k) rows[1].push_back({2 * k + 1, 0, 1});
  const Problem problem = problem_of(rows);
  const Expected expected = jagged::reference(problem).at("overlap")[1];
  EXPECT_LE(std::abs(run("jagged", problem).at("overlap").value(1) - expected.value),
            expected.bound);
  EXPECT_LT(expected.bound, 0.01);
}

TEST_P(JaggedKernels, GiveTheKnownMatrices) {
  PARITY_SKIP_WITHOUT_DATA();
  const std::vector<std::string> day = {"trades_AAA.csv", "trades_BBB.csv", "trades_ETF.csv"};
  const std::vector<std::string> bitcoin = {"bitflyerJPY_2018-08-12_small.csv",
                                            "btcboxJPY_2018-08-12_small.csv"};
  expect_known(day, "true",
               {9.977156156542e-04, 2.997085661492e-04, 2.919435421737e-04, 3.291614090678e-04,
                2.441598780221e-04, 2.830421970345e-04});
  expect_known(day, "false", {28.81996421, 4.9745416, 1.1746318, 3.145136, 0.564599, 0.15859});
  expect_known({"trades_first30min.csv"}, "true",
               {2.609928479622e-04, 4.268657285656e-05, 4.263699525413e-05, 8.458767631934e-05,
                3.798717271379e-05, 3.501703569445e-05});
  expect_known(bitcoin, "true", {4.816129339405e-03, 1.212033865500e-04, 3.462140611628e-03});
  expect_known(bitcoin, "false", {2383944504, 58807089, 1704720893});
}

INSTANTIATE_TEST_SUITE_P(All, JaggedKernels, ::testing::ValuesIn(all_targets()), name_of_target);

}  // namespace
}  // namespace parity::testing
