#include <gmock/gmock.h>

#include <cmath>

#include "parity/difference.hpp"
#include "tests/scenarios/jagged/series.hpp"

namespace parity::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::int64_t second = 1000000000;

Problem read_files(const std::vector<std::string>& texts, const Settings& settings = {}) {
  const TemporaryFolder folder;
  std::vector<std::string> paths;
  paths.reserve(texts.size());
  for (const std::string& text : texts) {
    paths.push_back(folder.write(concat("f", 9 - paths.size(), ".csv"), text));
  }
  return make_problem(scenario("jagged"), settings, 1, paths);
}

void expect_rows(const Problem& problem, const Rows& rows) {
  EXPECT_EQ(digest(problem.inputs), digest(arrays_of(rows)));
}

TEST(JaggedReader, GivesTheSameRowsForEverySpelling) {
  for (const char* text : {
           "time,symbol,price\n1,B,5\n1.5,A,2.5\n2,B,6\n",
           "\xEF\xBB\xBFTIME,Symbol,Price\r\n1,B,5\r\n\r\n1.5,A,2.5\r\n2,B,6",
           "Trades of one day\nwhen,what,much\n1,\"B\",5\n\"1.5\",A,2.5\n2,B,6\n",
           "1\tB\t5\n1.5\tA\t2.5\n2\tB\t6\n",
           "time;name;value\n1;B;5\n1,5;A;2,5\n2;B;6\n",
           "price,size,ticker,time\n5,9,B,1\n2.5,9,A,1.5\n6,9,B,2\n",
           "1970-01-01T00:00:01,B,5\n1970-01-01 00:00:01.5,A,2.5\n1970-01-01T00:00:02,B,6\n",
       }) {
    SCOPED_TRACE(text);
    expect_rows(read_files({text}), {{{3 * second / 2, 2.5}}, {{second, 5}, {2 * second, 6}}});
  }
}

TEST(JaggedReader, ReadsWeightsAndSaysWhatItUsed) {
  const Rows rows = {{{second, 5, 3}, {second, 6, 4}}};
  expect_rows(read_files({"1,A,5,3\n1,A,6,4\n"}), rows);
  expect_rows(read_files({"1,7,5,3\n1,7,6,4\n"}), rows);
  const Problem chosen =
      read_files({"t,bid,lots\n1,5,3\n1,6,4\n"}, {{"value_column", "BID"}, {"weight_column", "3"}});
  expect_rows(chosen, rows);
  EXPECT_THAT(chosen.notes.at(0), HasSubstr("times from t, values from bid, weights from lots"));
}

TEST(JaggedReader, KeepsFilesInTheOrderGivenAndTimesExact) {
  expect_rows(read_files({"1700000000.000000001,5,2\n", "time,price\n", "date,last\n-1,7\n"}),
              {{{1700000000 * second + 1, 5, 2}}, {}, {{-second, 7}}});
}

TEST(JaggedReader, TakesLogarithms) {
  expect_rows(read_files({"1,1.0\n2,8.0\n"}, {{"log", "true"}}),
              {{{second, 0}, {2 * second, std::log(8.0)}}});
}

TEST(JaggedReader, NamesTheCauseAndTheLine) {
  const auto message = [](const char* text, const Settings& settings = {}) {
    return refusal([&] { read_files({text}, settings); });
  };
  EXPECT_THAT(message("2,A,1\n1,B,1\n1,A,1\n"), HasSubstr("f9.csv:3: time"));
  EXPECT_THAT(message("1,1.0\n2,0.0\n", {{"log", "true"}}), HasSubstr("f9.csv:2: log=true"));
  EXPECT_THAT(message("time,price,size\n1,1,5\n2,,5\n"), HasSubstr("f9.csv:3"));
  EXPECT_THAT(message("time,name,price\n1,A,1\n2,,1\n"), HasSubstr("f9.csv:3: the series has no"));
  EXPECT_THAT(message("1,7,5\n2,7,6\n"), HasSubstr("cannot tell what column 2 and column 3"));
  EXPECT_THAT(message("1\n2\n"), HasSubstr("a column of values"));
  EXPECT_THAT(message("symbol,price\nA,1\n"), HasSubstr("a column of times"));
}

TEST(JaggedDefine, RefusesWhatTheKernelsCannotTake) {
  const auto message = [](const char* name, const Array& replacement) {
    Arrays inputs = arrays_of({{{5, 1}, {6, 2}}, {{1, 3}}});
    inputs[name] = replacement;
    return refusal([&] { make_problem_from(scenario("jagged"), inputs); });
  };
  const auto integers = [](const std::vector<std::int64_t>& list) { return Array::from(list); };
  const auto reals = [](const std::vector<double>& list) { return Array::from(list); };
  EXPECT_THAT(message("offset", integers({})), HasSubstr("offset is empty"));
  EXPECT_THAT(message("offset", integers({1, 3})), HasSubstr("offset[0] is 1"));
  EXPECT_THAT(message("offset", integers({0, 4, 3})), HasSubstr("offset[2] is below"));
  EXPECT_THAT(message("offset", integers({0, 2})), HasSubstr("offset ends at 2"));
  EXPECT_THAT(message("offset", integers({0, jagged::never})), HasSubstr("row 0 has"));
  EXPECT_THAT(message("offset", integers(std::vector<std::int64_t>(65538))),
              HasSubstr("65537 rows"));
  EXPECT_THAT(message("time", integers({6, 5, 1})), HasSubstr("time[1] decreases within row 0"));
  EXPECT_THAT(message("time", integers({5, 6, jagged::never})), HasSubstr("time[2] is"));
  EXPECT_THAT(message("value", reals({1, 2})), HasSubstr("value has 2 numbers"));
  EXPECT_THAT(message("value", reals({1, std::nan(""), 3})), HasSubstr("value[1] is"));
  EXPECT_THAT(message("weight", reals({1, 2, -1e200})), HasSubstr("weight[2] is"));
}

TEST(JaggedGenerator, RefusesLengthsThatCross) {
  const Settings settings = {{"min_ticks", "9"}, {"max_ticks", "8"}};
  EXPECT_THAT(refusal([&] { make_problem(scenario("jagged"), settings); }),
              HasSubstr("min_ticks=9 is above max_ticks=8"));
}

}  // namespace
}  // namespace parity::testing
