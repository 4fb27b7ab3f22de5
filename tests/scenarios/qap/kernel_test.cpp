// Every kernel on random sizes, on extreme entries, and on the QAPLIB files.
#include <algorithm>
#include <fstream>
#include <numeric>

#include "scenarios/qap/pairs.hpp"
#include "scenarios/random.hpp"
#include "tests/scenarios/qap/samples.hpp"

namespace parity::qap {
namespace {

using QapKernels = testing::KernelTest;

::testing::AssertionResult agrees(const Arrays& outputs, const Reference& reference) {
  for (const auto& [name, elements] : reference) {
    const Array& output = outputs.at(name);
    for (const Expected& expected : elements) {
      if (output.value(expected.index) == expected.value) continue;
      return ::testing::AssertionFailure()
             << name << '[' << expected.index << "] is " << output.value(expected.index) << ", not "
             << expected.value;
    }
  }
  return ::testing::AssertionSuccess();
}

/// An evaluation whose entries fill a byte.
Problem byte_evaluation(int n, int rows) {
  const Settings settings = {{"stage", "evaluate"},
                             {"n", concat(n)},
                             {"largest", "255"},
                             {"islands", "1"},
                             {"population", concat(rows)}};
  return make_problem(qap(), settings, n);
}

TEST_P(QapKernels, RandomSizesMatchTheReference) {
  const char* stages[] = {"crossover", "evaluate", "replace", "evolve"};
  const char* largest[] = {"255", "65535", "1000000"};
  const Random random(7, 0);
  for (int trial = 0; trial < 48; ++trial) {
    const auto draw = [&](int limit, int which) { return random.below(limit, trial, which); };
    const bool evolve = trial % 4 == 3;
    const Settings settings = {{"stage", stages[trial % 4]},
                               {"n", concat(1 + draw(evolve ? 40 : most_genes, 0))},
                               {"islands", concat(1 + draw(4, 1))},
                               {"population", concat(1 + draw(evolve ? 8 : 40, 2))},
                               {"swaps", concat(draw(60, 3))},
                               {"largest", largest[trial % 3]},
                               {"generations", "2"},
                               {"moves", "3"}};
    const Problem problem = make_problem(qap(), settings, trial);
    const Arrays outputs = run("qap", problem);
    const Reference reference = qap().reference(problem);
    ASSERT_FALSE(reference.empty());
    EXPECT_TRUE(agrees(outputs, reference)) << "trial " << trial;
    EXPECT_TRUE(agrees(outputs, qap().audit(problem, outputs))) << "trial " << trial;
  }
}

TEST_P(QapKernels, EveryLengthThatIsPairedOrSlicedMatchesTheReference) {
  for (int n = 1; n <= most_sliced_genes + 1; ++n) {
    const Problem problem = byte_evaluation(n, 7);
    EXPECT_TRUE(agrees(run("qap", problem), qap().reference(problem))) << n << " genes";
  }
}

TEST_P(QapKernels, PairedRowsMatchTheReferenceWhereverTheLastOneFalls) {
  constexpr int tile = PairedShape::threads;
  for (int n = least_paired_genes; n <= most_paired_genes; ++n) {
    for (const int rows : {tile - 1, tile, tile + 1, tile + 2}) {
      const Problem problem = byte_evaluation(n, rows);
      EXPECT_TRUE(agrees(run("qap", problem), qap().reference(problem)))
          << rows << " rows of " << n;
    }
  }
}

TEST_P(QapKernels, TheLargestEntriesOfEachWidthDoNotOverflow) {
  constexpr int n = most_genes;
  std::vector<Gene> identity(n);
  std::iota(identity.begin(), identity.end(), 0);
  for (const std::int32_t entry : {255, 256, 65535, 65536, 11863283}) {
    const Array matrix = Array::from(std::vector<std::int32_t>(n * n, entry), {n, n});
    const Problem problem = problem_from(
        {{"flow", matrix}, {"distance", matrix}, {"population", Array::from(identity, {1, n})}});
    EXPECT_EQ(*run("qap", problem).at("cost").data<Cost>(), Cost{entry} * entry * n * n);
  }
}

TEST_P(QapKernels, GenesThatAreBytesReachEveryDistance) {
  // Only flow[0][1] counts, and distance[i][j] is its own offset.
  constexpr int n = most_genes;
  std::vector<std::int32_t> flow(n * n);
  flow[1] = 1;
  std::vector<std::int32_t> distance(n * n);
  std::iota(distance.begin(), distance.end(), 0);
  std::vector<Gene> reversed(n);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Problem problem = problem_from({{"flow", Array::from(flow, {n, n})},
                                        {"distance", Array::from(distance, {n, n})},
                                        {"population", Array::from(reversed, {1, n})}});
  EXPECT_EQ(*run("qap", problem).at("cost").data<Cost>(), 255 * n + 254);
}

Problem qaplib(const std::string& name, const Settings& settings = {}) {
  return make_problem(qap(), settings, 1, {*testing::data_file("qaplib/" + name + ".dat")});
}

/// The permutation of a .sln file, from zero. Two of the files hold its inverse.
std::vector<Gene> published_permutation(const std::string& name, int n) {
  std::ifstream file(*testing::data_file("qaplib/" + name + ".sln"));
  std::vector<int> numbers(n + 2);
  for (int& number : numbers) (file >> number).ignore();
  const int base = *std::min_element(numbers.begin() + 2, numbers.end());
  const bool inverse = name == "kra30a" || name == "tho150";
  std::vector<Gene> p(n);
  for (int place = 0; place < n; ++place) {
    const int gene = numbers[place + 2] - base;
    p.at(inverse ? gene : place) = inverse ? place : gene;
  }
  return p;
}

TEST_P(QapKernels, PublishedPermutationsHaveTheirPublishedCosts) {
  PARITY_SKIP_WITHOUT_DATA();
  const std::map<std::string, Cost> published = {
      {"bur26a", 5426670},   {"chr12a", 9552},        {"els19", 17212548},    {"esc16f", 0},
      {"esc32e", 2},         {"had20", 6922},         {"kra30a", 88900},      {"kra32", 88700},
      {"lipa90a", 360630},   {"nug12", 578},          {"nug30", 6124},        {"sko100a", 152002},
      {"ste36a", 9526},      {"tai30a", 1818146},     {"tai35a", 2422002},    {"tai40a", 3139370},
      {"tai50b", 458821517}, {"tai100b", 1185996137}, {"tai150b", 498896643}, {"tai256c", 44759294},
      {"tho150", 8133398}};
  for (const auto& [name, cost] : published) {
    Arrays inputs = qaplib(name).inputs;
    const auto n = static_cast<int>(inputs.at("flow").extent(0));
    inputs["population"] = Array::from(published_permutation(name, n), {1, n});
    EXPECT_EQ(*run("qap", problem_from(inputs)).at("cost").data<Cost>(), cost) << name;
  }
}

TEST_P(QapKernels, EvolveReachesTheKnownOptimaWithDefaultSettings) {
  PARITY_SKIP_WITHOUT_DATA();
  const auto best_cost = [&](const char* name) {
    return *run("qap", qaplib(name)).at("best_cost").data<Cost>();
  };
  EXPECT_EQ(best_cost("esc8b"), 8);
  EXPECT_EQ(best_cost("nug8"), 214);
  EXPECT_EQ(best_cost("nug12"), 578);
  EXPECT_EQ(best_cost("chr12a"), 9552);
  EXPECT_EQ(best_cost("had20"), 6922);
  const Cost nug30 = best_cost("nug30");
  EXPECT_GE(nug30, 6124);
  EXPECT_LE(nug30, 6124 * 101 / 100);
}

INSTANTIATE_TEST_SUITE_P(All, QapKernels, ::testing::ValuesIn(testing::all_targets()),
                         testing::name_of_target);

}  // namespace
}  // namespace parity::qap
