// The reader, the generator, and what `define` refuses.
#include <gmock/gmock.h>

#include "tests/scenarios/qap/samples.hpp"

namespace parity::qap {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

Problem read_text(const std::string& text, const Settings& settings = {}) {
  const testing::TemporaryFolder folder;
  return make_problem(qap(), settings, 1, {folder.write("q.dat", text)});
}

TEST(QapReader, EveryLayoutGivesTheSameMatrices) {
  for (const char* text :
       {"2\n\n1 2\n3 4\n\n5 6\n7 8\n", "\xEF\xBB\xBF 2\r\n1 2\r\n3 4\r\n5 6\r\n7 8",
        "2 1 2 3 4 5 6 7 8", "\n\n2\n1 2 3\n4\t5\n6 7 8\n\n", "2 60\n1 2\n3 4\n5 6\n7 8\n",
        "Plant 7\n2\n1,2\n3;4\n\"5\",\"6\"\n7 8\n"}) {
    const Problem problem = read_text(text);
    EXPECT_THAT(problem.array("flow").to_vector<std::int32_t>(), ElementsAre(1, 2, 3, 4)) << text;
    EXPECT_THAT(problem.array("distance").to_vector<std::int32_t>(), ElementsAre(5, 6, 7, 8));
    EXPECT_EQ(problem.parameters.text("stage"), "evolve");
  }
}

TEST(QapReader, RefusalsNameTheCauseAndTheLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"\n\n", "q.dat: holds no numbers"},
      {"0\n", "q.dat:1: n must be a whole number from 1 to 256"},
      {"\n99999999999\n1 2\n", "q.dat:2: n must be"},
      {"256\n1 2\n3\n", "q.dat:3: n=256 needs 131072 matrix entries, but the file ends after 3"},
      {"2 60\n1 2\n3 4\n5 6\n7\n", "the file ends after 7"},
      {"1\n1\n2\n3\n", "follows the 2 matrix entries"},
      {"2\n1 2\n3 -4\n5 6\n7 8\n", "q.dat:3: a matrix entry must be"},
      {"2\n1 2\n3 4\n5.5 6\n7 8\n", "q.dat:4: a matrix entry must be"},
      {"1\n1\n2147483648\n", "q.dat:3: a matrix entry must be"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(refusal([&, file = text] { read_text(file); }), HasSubstr(message));
  }
  EXPECT_THAT(refusal([] { read_text("1\n1\n2\n", {{"n", "5"}}); }), HasSubstr("5"));
}

TEST(QapGenerator, MatricesAreAsymmetricWithDiagonals) {
  const Problem problem = make_problem(qap(), {{"stage", "evaluate"}, {"n", "8"}});
  for (const char* name : {"flow", "distance"}) {
    const Array& matrix = problem.array(name);
    EXPECT_NE(matrix.value(1) + matrix.value(2), matrix.value(8) + matrix.value(16));
    EXPECT_GT(matrix.value(0) + matrix.value(9), 0);
  }
}

TEST(QapGenerator, WorkIsCountedPerIndividual) {
  EXPECT_EQ(make_problem(qap(), {{"stage", "crossover"}}).work.bytes, 128 * 436);
  EXPECT_EQ(make_problem(qap(), {{"stage", "replace"}}).work.bytes, 128 * 120);
}

std::string refusal_with(Arrays inputs, const std::string& name, Array array,
                         const Settings& settings = {}) {
  inputs[name] = std::move(array);
  return refusal([&] { problem_from(inputs, settings); });
}

TEST(QapDefine, RefusesWhatCrossoverCannotTake) {
  const Arrays good = crossover_sample();
  const std::vector<Gene> repeated = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 1, 3, 0, 1, 2, 9};
  EXPECT_THAT(refusal_with(good, "population", Array::from(repeated, {4, 4})),
              HasSubstr("population[2] is not a permutation of 0 to 3: it lacks 2"));
  EXPECT_THAT(refusal_with(good, "population", Array::of<Gene>({1, 257})), HasSubstr("256 genes"));
  EXPECT_THAT(
      refusal_with(good, "mate", Array::from<std::int32_t>({0, 1, 2, 0}), {{"islands", "2"}}),
      HasSubstr("mate[2] is 2, but must be from 0 to 1"));
  EXPECT_THAT(refusal_with(good, "position", Array::from<std::int32_t>({0, 4, 0, 0}, {1, 4})),
              HasSubstr("position[0][1] is 4"));
  EXPECT_THAT(refusal_with(good, "position", Array::from<std::int32_t>({0, 0, 0, 0}, {4, 1})),
              HasSubstr("position has shape"));
  EXPECT_THAT(refusal([&] {
                problem_from(good, {{"population", "3"}});
              }),
              HasSubstr("population=3 does not divide"));
}

TEST(QapDefine, RefusesBadMatricesAndCosts) {
  constexpr std::int32_t big = 0x7fffffff;
  EXPECT_THAT(refusal([] {
                problem_from(evaluation_sample({0, 0, -1, 0}, {0, 0, 0, 0}));
              }),
              HasSubstr("flow[1][0] is -1"));
  EXPECT_THAT(refusal([&] {
                problem_from(evaluation_sample({big, big, big, 0}, {big, 0, 0, 0}));
              }),
              HasSubstr("costs may not fit 64 bits"));
  EXPECT_THAT(refusal_with(replacement_sample(), "child_cost", Array::from<Cost>({0, 0, 0, -2, 0})),
              HasSubstr("child_cost[3] is -2"));
  EXPECT_THAT(refusal_with(replacement_sample(), "child", Array::of<Gene>({4, 2})),
              HasSubstr("child has shape"));
}

TEST(QapDefine, RefusesImpossibleSizes) {
  EXPECT_THAT(refusal([] {
                make_problem(qap(), {{"stage", "evolve"}, {"islands", "0"}});
              }),
              HasSubstr("at least one individual"));
  EXPECT_THAT(refusal([] {
                make_problem(qap(), {{"islands", "65536"}, {"population", "65536"}});
              }),
              HasSubstr("more than 2147483647 individuals"));
}

TEST(QapDefine, BareMatricesEvolve) {
  Arrays inputs = evaluation_sample({1, 2, 3, 4}, {5, 6, 7, 8});
  inputs.erase("population");
  const Problem problem = problem_from(inputs, {{"population", "3"}});
  EXPECT_EQ(problem.parameters.text("stage"), "evolve");
  EXPECT_THAT(problem.array("population").shape(), ElementsAre(12, 2));
}

}  // namespace
}  // namespace parity::qap
