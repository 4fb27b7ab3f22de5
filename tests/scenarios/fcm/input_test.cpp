#include <gmock/gmock.h>

#include <cmath>

#include "scenarios/fcm/contract.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Problem read_csv(const std::string& text, const Settings& settings = {}) {
  const TemporaryFolder folder;
  return make_problem(scenario("fcm"), settings, 1, {folder.write("points.csv", text)});
}

std::string csv_refusal(const std::string& text, const Settings& settings = {}) {
  return refusal([&] { read_csv(text, settings); });
}

std::string array_refusal(const Arrays& inputs, const Settings& settings = {}) {
  return refusal([&] { make_problem_from(scenario("fcm"), inputs, settings); });
}

std::vector<float> points_of(const Problem& problem) {
  return problem.array("points").to_vector<float>();
}

TEST(FcmReader, ClustersTheNumericColumnsAndSaysWhich) {
  const Problem problem = read_csv("width,kind,height\n1,oak,2\n3,elm,4.5\n");
  EXPECT_EQ(problem.parameters.text("stage"), "cluster");
  EXPECT_THAT(problem.array("points").shape(), ElementsAre(2, 2));
  EXPECT_THAT(points_of(problem), ElementsAre(1, 2, 3, 4.5));
  EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("read columns width, height")));
}

TEST(FcmReader, UntidyFilesGiveTheCleanResult) {
  for (const char* text : {"a,b\r\n1,2\r\n3,4.5\r\n", "\xEF\xBB\xBF\x31,2\n3,4.5\n", "1,2\n3,4.5",
                           "\na,b\n\n1,2\n\n3,4.5\n\n", "A title\na,b\n\"1\",2\n3,4.5\n",
                           "a\tb\n1\t2\n3\t4.5\n", "a;b\n1;2\n3;4,5\n"}) {
    EXPECT_THAT(points_of(read_csv(text)), ElementsAre(1, 2, 3, 4.5)) << text;
  }
}

TEST(FcmReader, ColumnsTakesNamesNumbersAndRanges) {
  const std::string text = "a,b,c,x-ray,e\n1,2,3,4,5\n";
  EXPECT_THAT(points_of(read_csv(text, {{"columns", "E, 1-2,X-Ray,3"}})),
              ElementsAre(5, 1, 2, 4, 3));
  EXPECT_THAT(read_csv("1,2,3,4,5\n6,7,8,9,0\n", {{"columns", "1-3,5"}}).notes,
              ElementsAre(HasSubstr("read columns 1-3, 5")));
}

TEST(FcmReader, RefusesBadColumns) {
  const auto message = [](const char* columns) {
    return csv_refusal("a,b,c\n1,2,oak\n", {{"columns", columns}});
  };
  EXPECT_THAT(message("2-1"), HasSubstr("backwards"));
  EXPECT_THAT(message("1-99999999999"), HasSubstr("outside columns 1-3"));
  EXPECT_THAT(message("0-2"), HasSubstr("outside columns 1-3"));
  EXPECT_THAT(message("1-2,b"), HasSubstr("b is named twice"));
  EXPECT_THAT(message("weight"), HasSubstr("weight"));
  EXPECT_THAT(message(","), HasSubstr("names no column"));
  EXPECT_THAT(message("c"), HasSubstr("points.csv:2"));
}

TEST(FcmReader, RefusesAGapInsteadOfDroppingItsColumn) {
  EXPECT_THAT(csv_refusal("a,b\n1,2\n3,\n5,6\n"), HasSubstr("points.csv:3"));
}

TEST(FcmReader, PointsOutAColumnThatLooksLikeLabels) {
  std::string text;
  for (int row = 0; row < 50; ++row) text += concat(row * 0.37, ',', row % 3, '\n');
  EXPECT_THAT(read_csv(text).notes.back(), HasSubstr("class labels"));
  EXPECT_EQ(read_csv(text, {{"columns", "1-2"}}).notes.size(), 1);
}

TEST(FcmReader, ReadsDistancesAtTheMembershipStage) {
  const Settings stage = {{"stage", "membership"}};
  EXPECT_EQ(read_csv("a,b\n1,2\n3,4\n", stage).parameters.integer("clusters"), 2);
  EXPECT_THAT(csv_refusal("a,b\n3,-4\n", stage),
              AllOf(HasSubstr("points.csv:2"), HasSubstr("negative")));
}

TEST(FcmDefine, RefusesDistancesThatAreNegativeOrNotFinite) {
  for (const float bad : {-1.0F, NAN, INFINITY}) {
    EXPECT_THAT(array_refusal({{"distance", Array::from<float>({1, 2, bad, 4}, {2, 2})}}),
                HasSubstr("distance[1][0]"));
  }
}

TEST(FcmDefine, RefusesImpossibleShapes) {
  const Array points = Array::from<float>({1, 2}, {1, 2});
  EXPECT_THAT(array_refusal({{"distance", Array::of<float>({3, 0})}}), HasSubstr("clusters"));
  EXPECT_THAT(array_refusal({{"distance", Array::of<float>({0, 1 << 20})}}), HasSubstr("clusters"));
  EXPECT_THAT(array_refusal({{"distance", Array::from<float>({1, 2})}}), HasSubstr("distance"));
  EXPECT_THAT(array_refusal({{"points", Array::of<float>({3, 0})}}), HasSubstr("features"));
  EXPECT_THAT(array_refusal({{"points", points}}, {{"clusters", "20000"}}), HasSubstr("16384"));
  EXPECT_THAT(array_refusal({{"points", points}, {"start", Array::from<float>({1}, {1, 1})}}),
              HasSubstr("start has 1 features"));
}

TEST(FcmDefine, RefusesPointsWhoseSquaresLeaveThePrecision) {
  const auto points = [](float x) -> Arrays {
    return {{"points", Array::from<float>({0, x}, {2, 1})}};
  };
  EXPECT_THAT(array_refusal(points(NAN)), HasSubstr("finite"));
  EXPECT_THAT(array_refusal(points(-1e20F)), AllOf(HasSubstr("overflow"), HasSubstr("f64")));
  EXPECT_THAT(array_refusal(points(1e-20F)), AllOf(HasSubstr("underflow"), HasSubstr("f64")));
}

TEST(FcmDefine, RepeatedPointsDoNotMakeCentresCoincide) {
  const Problem problem = make_problem_from(
      scenario("fcm"), {{"points", Array::from<float>({0, 0, 0, 0, 0, 0, 4, 12}, {8, 1})}});
  EXPECT_THAT(problem.array("start").to_vector<float>(), ElementsAre(1, 7, 3));
}

}  // namespace
}  // namespace parity::testing
