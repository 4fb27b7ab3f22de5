// The reference and every kernel against small cases worked out on paper.
#include <gmock/gmock.h>

#include "tests/scenarios/qap/samples.hpp"

namespace parity::qap {
namespace {

using ::testing::ElementsAreArray;

struct Worked {
  Arrays inputs;
  Settings settings;
  std::map<std::string, std::vector<long double>> outputs;
};

std::vector<Worked> worked_cases() {
  constexpr std::int32_t big = 0x7fffffff;
  return {
      // Child 0 takes the gene at place 0, then 1: 0123 -> 2103 -> 2301. The second island's mates
      // count from its own start, and its last individual is its own mate.
      {crossover_sample(),
       {{"islands", "2"}},
       {{"child", {2, 3, 0, 1, 2, 0, 1, 3, 3, 0, 1, 2, 3, 2, 1, 0}}}},
      // 1*5 + 2*6 + 3*7 + 4*8, and 1*8 + 2*7 + 3*6 + 4*5.
      {evaluation_sample({1, 2, 3, 4}, {5, 6, 7, 8}), {}, {{"cost", {70, 60}}}},
      // Each product is just below 2^62.
      {evaluation_sample({big, big, 0, 0}, {big, big, 1, 0}),
       {},
       {{"cost", {2.0L * big * big, big}}}},
      // Cheaper, tied, not evaluated, dearer, and cheaper at cost zero.
      {replacement_sample(),
       {},
       {{"population", {1, 0, 0, 1, 0, 1, 0, 1, 1, 0}}, {"cost", {4, 5, 5, 5, 0}}}},
      // One move finds the cheaper of the two permutations, whatever the mutations did.
      {evaluation_sample({1, 2, 3, 4}, {5, 6, 7, 8}),
       {{"stage", "evolve"}, {"generations", "1"}, {"moves", "1"}},
       {{"population", {1, 0, 1, 0}}}}};
}

TEST(QapReference, GivesTheWorkedAnswers) {
  for (const Worked& worked : worked_cases()) {
    const Reference reference = qap().reference(problem_from(worked.inputs, worked.settings));
    for (const auto& [name, values] : worked.outputs) {
      std::vector<long double> found;
      for (const Expected& expected : reference.at(name)) found.push_back(expected.value);
      EXPECT_THAT(found, ElementsAreArray(values)) << name;
    }
  }
}

TEST(QapReference, AuditExpectsTheFirstCheapestIndividualAtItsTrueCost) {
  const Arrays inputs = evaluation_sample({1, 2, 3, 4}, {5, 6, 7, 8});
  const Reference audit =
      qap().audit(problem_from(inputs, {{"stage", "evolve"}}),
                  {{"population", inputs.at("population")}, {"cost", Array::from<Cost>({3, 3})}});
  EXPECT_EQ(audit.at("cost").at(1).value, 60);
  EXPECT_EQ(audit.at("best_cost").at(0).value, 70);
  EXPECT_EQ(audit.at("best_permutation").at(0).value, 0);
}

using QapWorked = testing::KernelTest;

TEST_P(QapWorked, KernelsGiveTheWorkedAnswers) {
  for (const Worked& worked : worked_cases()) {
    const Arrays outputs = run("qap", problem_from(worked.inputs, worked.settings));
    for (const auto& [name, values] : worked.outputs) {
      const Array& output = outputs.at(name);
      ASSERT_EQ(output.size(), values.size()) << name;
      for (std::int64_t k = 0; k < output.size(); ++k) {
        EXPECT_EQ(output.value(k), values[k]) << name;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, QapWorked, ::testing::ValuesIn(testing::all_targets()),
                         testing::name_of_target);

}  // namespace
}  // namespace parity::qap
