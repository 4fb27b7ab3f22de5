// Files that invite a wrong reading: each gives the right one, or a refusal that names the option.
#include <gmock/gmock.h>

#include "tests/core/packing.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class InputFiles : public ::testing::Test {
 protected:
  Problem read(const char* name, const std::string& text, const Settings& settings = {}) const {
    return make_problem(scenario(name), settings, 1, {folder.write("f.txt", text)});
  }
  std::string refused(const char* name, const std::string& text, const Settings& more = {}) const {
    return refusal([&] { read(name, text, more); });
  }
  static std::vector<double> values(const Problem& problem, const char* input) {
    return problem.array(input).converted(Type::f64, input).to_vector<double>();
  }
  std::vector<double> series(const std::string& text, const Settings& settings = {}) const {
    return values(read("stencil", text, settings), "x");
  }
  std::vector<double> points(const std::string& text, const Settings& settings = {}) const {
    return values(read("fcm", text, settings), "points");
  }
  std::vector<double> numbers(const std::string& text, const Settings& settings = {}) const {
    return values(read("factor", text, settings), "number");
  }
  std::vector<std::int64_t> times(const std::string& text, const Settings& settings = {}) const {
    return read("jagged", text, settings).array("time").to_vector<std::int64_t>();
  }

  static constexpr std::int64_t second = 1'000'000'000;
  static constexpr std::int64_t opening = 1709285400 * second;  // 2024-03-01 09:30:00
  TemporaryFolder folder;
};

TEST_F(InputFiles, NumbersThatCouldBeAHeaderNeedTheOption) {
  for (const char* header :
       {"country,2019,2020\n", "country,2020,2010\n", "sample,400,500,600\n"}) {
    const char* rest = header[0] == 'c' ? "\n" : ",1\n";
    const std::string text = concat(header, "AA,1.5,7", rest, "CC,-4,9", rest);
    EXPECT_THAT(refused("fcm", text), HasSubstr("--set header=yes or header=no"));
    EXPECT_EQ(read("fcm", text, {{"header", "yes"}}).array("points").extent(0), 2);
    EXPECT_EQ(read("fcm", text, {{"header", "no"}}).array("points").extent(0), 3);
  }
  EXPECT_THAT(refused("stencil", "id,2020\n1,1.5\n2,2.5\n"), HasSubstr("header=yes"));
  EXPECT_THAT(points("AA,2019,2020\nBB,1990,2001\n"), ElementsAre(2019, 2020, 1990, 2001));
}

TEST_F(InputFiles, SaysThatItFoundNoHeader) {
  EXPECT_THAT(
      read("stencil", "0\n1.5\n2.25\n").notes,
      ElementsAre(HasSubstr("found no header (if the first row is one, --set header=yes)")));
  EXPECT_THAT(series("0\n1.5\n2.25\n", {{"header", "yes"}}), ElementsAre(1.5, 2.25));
}

TEST_F(InputFiles, RowNumbersAreNotData) {
  for (const char* text :
       {"Unnamed: 0,a,b\n0,1.5,7\n1,2.25,8\n", ",Unnamed: 0,a,b\n0,0,1.5,7\n1,1,2.25,8\n",
        "\"a\"\t\"b\"\n\"1\"\t1.5\t7\n\"2\"\t2.25\t8\n", "a\tb\n1\t1.5\t7\n2\t2.25\t8\n",
        "\"a\" \"b\"\n\"3\" 1.5 7\n\"9\" 2.25 8\n",
        "\"\",\"a\",\"b\"\n\"1\",1.5,7\n\"2\",2.25,8\n"}) {
    const Problem problem = read("fcm", text);
    EXPECT_THAT(values(problem, "points"), ElementsAre(1.5, 7, 2.25, 8)) << text;
    EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("read columns a, b; left out "))) << text;
  }
  EXPECT_THAT(points("a b\n1 1.5 7\n2 2.25 8\n", {{"separator", "space"}}),
              ElementsAre(1.5, 7, 2.25, 8));
}

TEST_F(InputFiles, WordsUnderAHeaderAreNotATitle) {
  EXPECT_THAT(refused("stencil", "level\nmissing\nmissing\n1.5\n2.25\n"),
              HasSubstr("f.txt:2: level is \"missing\""));
  const char* stacked = "level\npending\npending\n1.5\n2.25\n";
  EXPECT_THAT(refused("stencil", stacked), HasSubstr("f.txt:3: this could be units or a row"));
  EXPECT_THAT(series(stacked, {{"header", "yes"}}), ElementsAre(1.5, 2.25));
  EXPECT_THAT(read("stencil", "River levels\nMay and June\nlevel\n1.5\n").notes,
              ElementsAre(HasSubstr("read level; left out lines 1-2 (\"River levels\", ...)")));
}

TEST_F(InputFiles, ProseInACommentIsNoHeader) {
  for (const char* text : {"# The series ends in May, and\n# may yet\n#\n# (-99 is missing)\n1958 "
                           "3 315.5\n1958 4 317.5\n",
                           "# may change\n1958 3 315.5\n1958 4 317.5\n",
                           "# later, if ever, revised\n# by us\n1958,3,315.5\n1958,4,317.5\n"}) {
    const Problem problem = read("fcm", text);
    EXPECT_THAT(values(problem, "points"), ElementsAre(1958, 3, 315.5, 1958, 4, 317.5)) << text;
    EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("found no header"))) << text;
  }
  EXPECT_THAT(read("stencil", "day,level\n# checked, twice\n# in May\n1,1.5\n").notes,
              ElementsAre(HasSubstr("read level;")));
  EXPECT_THAT(read("stencil", "# From NumPy\n# day,level\n1,1.5\n").notes,
              ElementsAre(HasSubstr("read level;")));
  EXPECT_THAT(series("# one, two\n# and so on\n0,1\n1,1.5\n", {{"header", "yes"}}),
              ElementsAre(1.5));
}

TEST_F(InputFiles, ALineOfUnitsIsNoHeader) {
  for (const char* top :
       {"year,rain\n,(mm)\n", "year,rain\n[a],[mm]\n", "Site,Kew\nyear,rain\n-,\"(mm)\"\n"}) {
    const Problem problem = read("fcm", concat(top, "2001,1.5\n2002,2\n"));
    EXPECT_THAT(values(problem, "points"), ElementsAre(2001, 1.5, 2002, 2)) << top;
    EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("read columns year, rain; left out line")));
  }
  const char* bare = "year,rain\n,mm\n2001,1.5\n2002,2\n";
  EXPECT_THAT(refused("fcm", bare), HasSubstr("f.txt:2: this could be units"));
  EXPECT_THAT(points(bare, {{"header", "yes"}}), ElementsAre(1.5, 2));
  EXPECT_THAT(points("Rain at Kew,\n,rain\n0,1.5\n1,2\n"), ElementsAre(1.5, 2));
}

TEST_F(InputFiles, NoColumnStandsInForOneWithoutValues) {
  EXPECT_THAT(refused("stencil", "day,level\n1,\n2,\n3,\n"),
              HasSubstr("level holds no values; to read day instead, --set column=1"));
  EXPECT_THAT(refused("stencil", "day,level\n1,<0.1\n2,<0.1\n3,0.5\n"),
              HasSubstr("level does not hold numbers; to read day instead, --set column=1"));
  EXPECT_THAT(series("level,unit\n1,m\n2,m\n4,m\n"), ElementsAre(1, 2, 4));
  for (const char* name : {"stencil", "fcm"}) {
    EXPECT_THAT(refused(name, "day,level\n1,Err:502\n"), HasSubstr("f.txt:2: level is"));
    EXPECT_THAT(refused(name, "day,level\n1,#DIV/0!\n2,#DIV/0!\n"),
                HasSubstr("f.txt:2: level is \"#DIV/0!\""));
  }
  EXPECT_THAT(read("fcm", "a,b,note\n1,2,\n3,4,\n").notes, ElementsAre(HasSubstr("left out note")));
}

TEST_F(InputFiles, ARowBehindAHashIsAComment) {
  const Problem problem = read("stencil", "day,level\n1,1.5\n#2,2.25\n3,-4\n4,8\n# the end\n");
  EXPECT_THAT(values(problem, "x"), ElementsAre(1.5, -4, 8));
  EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("left out lines 3, 6 (\"#2,2.25\"")));
  EXPECT_THAT(series("day,level\n# checked by eye, twice, in May\n1,1.5\n"), ElementsAre(1.5));
  EXPECT_THAT(series("day,level\n1,1.5\n//2,2.25\n3,-4\n"), ElementsAre(1.5, -4));
  EXPECT_THAT(series("% day level\n1 1.5\n3 -4\n"), ElementsAre(1.5, -4));

  const char* labels = "site,level\nA,1\n#B,2\nC,3\n";
  EXPECT_THAT(refused("stencil", labels), HasSubstr("f.txt:3: this could be a comment or a row"));
  EXPECT_THAT(series(labels, {{"comments", "yes"}}), ElementsAre(1, 3));
  EXPECT_THAT(series(labels, {{"comments", "no"}}), ElementsAre(1, 2, 3));
  EXPECT_THAT(series("colour,level\n#ff0000,1\n#00ff00,2\n"), ElementsAre(1, 2));
}

TEST_F(InputFiles, ALoneRowIsTheSeries) {
  EXPECT_THAT(series("1.5,2.25,-4,8\n"), ElementsAre(1.5, 2.25, -4, 8));
  EXPECT_THAT(series("level,1.5,2.25\n"), ElementsAre(1.5, 2.25));
  EXPECT_THAT(series("t,x\n1,2.25\n"), ElementsAre(2.25));
}

TEST_F(InputFiles, OptionsSettleSeparatorsAndMarks) {
  EXPECT_THAT(series("x\n1,5\n2,25\n", {{"decimal", "comma"}}), ElementsAre(1.5, 2.25));
  EXPECT_THAT(series("1,5\n2,25\n", {{"separator", "comma"}}), ElementsAre(5, 25));
  EXPECT_THAT(series("Levels\n1 234.5\n2 3.5\n", {{"separator", "space"}}),
              ElementsAre(234.5, 3.5));
  EXPECT_THAT(series("t\tx\n1\t1,125\n", {{"decimal", "comma"}}), ElementsAre(1.125));
}

TEST_F(InputFiles, AColumnThatCouldNameSeriesIsAccountedFor) {
  const char* text = "time,last,code\n1,10,7203\n2,20,6758\n3,11,7203\n4,22,6758\n";
  const auto offsets = [&](const char* ticks, const Settings& settings = {}) {
    return values(read("jagged", ticks, settings), "offset");
  };
  EXPECT_THAT(refused("jagged", text), HasSubstr("code is unaccounted for"));
  EXPECT_THAT(offsets(text, {{"series_column", "code"}}), ElementsAre(0, 2, 4));
  EXPECT_THAT(offsets(text, {{"series_column", "none"}}), ElementsAre(0, 4));
  std::string bars = "time,close,ticks\n";
  for (int i = 0; i < 12; ++i) bars += concat(i, ",10,", 500 + i % 11, '\n');
  EXPECT_THAT(offsets(bars.c_str()), ElementsAre(0, 12));
  EXPECT_THAT(refused("jagged", "1,1.1212,1.1217,0\n"), HasSubstr("cannot tell what"));
  EXPECT_THAT(offsets("time,side,price,size\n1,buy,1,5\n2,sell,2,7\n3,buy,3,5\n"),
              ElementsAre(0, 3));
}

TEST_F(InputFiles, AnIdIsNotATime) {
  EXPECT_THAT(times("trade_id,price,transact_time\n7,10,5\n"), ElementsAre(5 * second));
  EXPECT_THAT(refused("jagged", ",t,price\n0,5,10\n"), HasSubstr("set time_column"));
  EXPECT_THAT(times(",price\n2024-03-01 09:30:00,10\n"), ElementsAre(opening));
}

TEST_F(InputFiles, TimesSince1970ShowTheirUnit) {
  for (const char* zeros : {"", "000", "000000"}) {
    EXPECT_THAT(
        times(concat("time,price\n1700000000000", zeros, ",10\n1700000000250", zeros, ",11")),
        ElementsAre(1700000000 * second, 1700000000 * second + second / 4));
  }
  const char* since_midnight = "time,price\n34200000000001,10\n";
  EXPECT_THAT(refused("jagged", since_midnight), HasSubstr("--set time_unit="));
  EXPECT_THAT(times(since_midnight, {{"time_unit", "ns"}}), ElementsAre(34200 * second + 1));
  EXPECT_THAT(refused("jagged", "time,price\n0,1\n1700000000000,2\n"), HasSubstr("time_unit"));
}

TEST_F(InputFiles, DatesComeInOneColumnOrTwo) {
  for (const char* text :
       {"time,price\n2024/03/01 09:30:00,10\n", "time,price\n20240301093000,10\n",
        "20240301 093000000,10.5\n", "Date,Time,Close\n2024.03.01,09:30,10\n",
        "2024-03-01 09:30:00 10.5\n"}) {
    EXPECT_THAT(times(text), ElementsAre(opening)) << text;
  }
  EXPECT_THAT(times("date,price\n20240301,10\n"), ElementsAre(opening - 34200 * second));
  EXPECT_THAT(times("date,price\n20240301,10\n", {{"time_unit", "s"}}),
              ElementsAre(20240301 * second));
  const char* unordered = "time,price\n01/03/2024 09:30,10\n";
  EXPECT_THAT(refused("jagged", unordered), HasSubstr("--set date_order=dmy or mdy"));
  EXPECT_THAT(times(unordered, {{"date_order", "dmy"}}), ElementsAre(opening));
}

TEST_F(InputFiles, GroupedDigitsAreNotColumns) {
  for (const char* text : {"41 003\n", "15\n41 103\n", "1 000 003 is prime\n", "n,x\n41,003\n"}) {
    EXPECT_THAT(refused("factor", text), HasSubstr("could be one number or several")) << text;
  }
  EXPECT_THAT(numbers("41 103\n", {{"column", "1"}}), ElementsAre(41));
  EXPECT_THAT(numbers("131 131\n"), ElementsAre(131));
  EXPECT_THAT(read("factor", "15 21 35\n").notes, ElementsAre(HasSubstr("left out what follows")));
}

TEST_F(InputFiles, ANumberedListGivesItsNumbers) {
  for (const char* text : {",n\n0,41003\n1,91\n", ",0\n0,41003\n1,91\n", "\tn\n5\t41003\n8\t91\n",
                           "Unnamed: 0,n\n0,41003\n1,91\n", "\"\",\"x\"\n\"1\",41003\n\"2\",91\n",
                           "\"x\"\n\"1\" 41003\n\"2\" 91\n"}) {
    EXPECT_THAT(numbers(text), ElementsAre(41003, 91)) << text;
  }
  EXPECT_THAT(numbers("0\n41003\n", {{"header", "yes"}}), ElementsAre(41003));
  EXPECT_THAT(numbers("id,n\n1,41003\n", {{"column", "n"}}), ElementsAre(41003));
}

TEST_F(InputFiles, BoundsAndCostsStayOutOfTheMatrices) {
  const std::string matrices = "0 1 2\n1 0 3\n2 3 0\n0 2 1\n2 0 4\n1 4 0\n";
  for (const auto& [before, after] : {std::pair("3 24 24\n", ""),
                                      {"3 -20.5 24\n", ""},
                                      {"3\n", "22\n"},
                                      {"3\n22\n", ""},
                                      {"3 24\n", "20 22\n"},
                                      {"3\n", "Best known: 22\n"}}) {
    const Problem problem = read("qap", before + matrices + after);
    EXPECT_THAT(values(problem, "flow"), ElementsAre(0, 1, 2, 1, 0, 3, 2, 3, 0)) << before << after;
    EXPECT_THAT(values(problem, "distance"), ElementsAre(0, 2, 1, 2, 0, 4, 1, 4, 0));
    EXPECT_THAT(problem.notes.at(0), HasSubstr("left out"));
  }
  EXPECT_THAT(refused("qap", "3\n0 1 2 9" + matrices.substr(5)), HasSubstr("follows the 18"));
  EXPECT_THAT(refused("qap", "3\n" + matrices + "1 2 3\n"), HasSubstr("follows the 18"));
  EXPECT_THAT(refused("qap", "3 24 24\n" + matrices.substr(4)), HasSubstr("ends after 16"));
  EXPECT_THAT(refused("qap", "1\n5\n6\n7\n"), HasSubstr("--set known_cost=before or after"));
  EXPECT_THAT(values(read("qap", "1\n5\n6\n7\n", {{"known_cost", "before"}}), "flow"),
              ElementsAre(6));
}

TEST_F(InputFiles, PlainXyzTakesItsBoxFromAParameter) {
  for (const char* text :
       {"2\ntwo argon atoms\nAr 0 0 0\nAr 1.5 0 0\n", "2\n\n18 0 0 0\n18 1.5 0 0\n"}) {
    EXPECT_THAT(refused("particles", text), HasSubstr("--set box="));
    const Problem problem = read("particles", text, {{"box", "10"}});
    EXPECT_THAT(values(problem, "position"), ElementsAre(0, 0, 0, 1.5, 0, 0));
    EXPECT_THAT(values(problem, "box"), ElementsAre(10, 10, 10));
    EXPECT_THAT(values(read("particles", text, {{"box", "8,9,10"}}), "box"), ElementsAre(8, 9, 10));
    EXPECT_THAT(refused("particles", text, {{"box", "8,9"}}), HasSubstr("one length, or three"));
  }
}

TEST_F(InputFiles, GzippedTextIsReadAsItIs) {
  const std::string path = write_gzip(folder.path("x.csv.gz"), "t,x\n1,1.5\n2,-2\n");
  EXPECT_THAT(values(make_problem(scenario("stencil"), {}, 1, {path}), "x"), ElementsAre(1.5, -2));
}

}  // namespace
}  // namespace parity::testing
