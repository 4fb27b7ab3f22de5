#include "scenarios/input/table.hpp"

#include <gmock/gmock.h>

#include "scenarios/random.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class InputTable : public ::testing::Test {
 protected:
  Table table(const std::string& text) const { return table_at(folder_.write("t.csv", text)); }
  static Table table_at(const std::string& path) {
    return {TextFile(path), Parameters(with_table_options({}))};
  }

  static Indices numeric_columns(const Table& table) {
    Indices numeric;
    for (std::size_t column = 0; column < table.columns(); ++column) {
      if (table.holds(column) == Table::Holds::numbers) numeric.push_back(column);
    }
    return numeric;
  }

  static std::vector<double> last_numbers(const Table& table) {
    const std::vector<std::size_t> numeric = numeric_columns(table);
    std::vector<double> values(numeric.empty() ? 0 : table.rows());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = table.number(i, numeric.back());
    return values;
  }
  std::string why_refused(const std::string& text) const {
    return refusal([&] { last_numbers(table(text)); });
  }

 private:
  TemporaryFolder folder_;
};

TEST_F(InputTable, EverySpellingGivesTheCleanResult) {
  for (const char* text : {
           "t,x\n1,1.5\n2,-2\n3,0.25\n",
           "\xEF\xBB\xBFt,x\r\n\r\n1,1.5\r\n2,-2\r\n,\r\n3,0.25",
           "1,1.5\n2,-2\n3,0.25\n",
           "Readings, May 2024, final\nby \"the\" lab\n2024\n\nt,x\n1,1.5\n2,-2\n3,0.25\n",
           "Readings,\n1,1.5\n2,-2\n3,0.25\n",
           "3,3,class_0\n1,1,1,1.5\n2,2,2,-2\n3,3,3,0.25\n",
           "\"t\",\"x\"\n\"1\",\"1.5\"\n\"2\",\" -2 \"\n\"3\",\"0.25\"\n",
           "t,x\n1,\"1,5\"\n2,-2\n3,\"0,25\"\n",
           "t\tx\n1\t1,5\n2\t-2\n3\t0,25\n",
           "sep=;\nt;x\n1;1,5\n2;-2\n3;0,25\n",
           "0,5;1,500\n1,5;-2\n2,5;2,5E-1\n",
           "t | x\n1 | 1.5\n2 | -2\n3 | 0.25\n",
           "# t x\n 1   1.5\n 2  -2\n 3  0.25 \n",
           "t, x\n1, 1.5\n2, -2\n3, 0.25\n",
           "t,x\n1,1.5,\n2,-2,\n3,0.25,\n",
           ",0\n0,1.5\n1,-2\n2,0.25\n",
           "x,\n1.5,\n-2,\n0.25,\n",
           "x\n1.5\n-2\n\n+.25\n",
           "x,note\n1.5,\"two\nlines, \"\"quoted\"\"\"\n-2,5\" disk\n0.25,a;b\n",
           "x,when\n1.5,2024-01-01 10:00\n-2,01/02/2024\n0.25,03.01.2024\n",
           "5 Jan 2024,1.5\n6 Jan 2024,-2\n7 Jan 2024,0.25\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_THAT(last_numbers(table(text)), ElementsAre(1.5, -2, 0.25));
  }
}

TEST_F(InputTable, RefusalsNameTheLineAndTheCause) {
  const std::pair<const char*, const char*> samples[] = {
      {" \n\r\n", "t.csv: the file is empty"},
      {"t,x\n1,1.5\n\n2,\n3,\n", "t.csv:4: x is empty"},
      {"1,\n2,1.5\n3,2.5\n", "t.csv:1: column 2 is empty"},
      {"x\n1\n\"\"\n2\n", "t.csv:3: x is empty"},
      {"t,x\n1,NA\n2,1.5\n3,NA\n", "t.csv:2: x is \"NA\""},
      {"1,l.5\n2,1.5\n3,2.5\n", "t.csv:1: column 2 is \"l.5\""},
      {"t,x\n1,1\n2,inf\n", "t.csv:3: x is \"inf\", which is not a finite number"},
      {"t,x\n1,$5\n2,$6\n", "t.csv:2: x is \"$5\""},
      {"t;x\n1;1.234,5\n2;2.345,6\n", "t.csv:2: x is \"1.234,5\""},
      {"t,x\n1,\"1,234\"\n2,5\n", "t.csv:2: x is \"1,234\", whose mark could be"},
      {"t;x\n1;0,5\n2;1.234\n", "t.csv:3: x is \"1.234\", whose mark could be"},
      {"x\n1,5\n2,25\n", "t.csv:2: \"1,5\" could be two numbers or one"},
      {"x\n1,234.5\n2,345.6\n", "t.csv:2: \"1,234.5\" could be two numbers or one"},
      {"x\n1.234,5\n2.345,6\n", "t.csv:2: \"1.234,5\" could be two numbers or one"},
      {"x\n#DIV/0!\n1\n2\n", "t.csv:2: x is \"#DIV/0!\""},
      {"0,1,2\n0.5,1,2\n", "t.csv:1: \"0,1,2\" could be column names"},
      {"x\n1 234.5\n2 345.6\n", "t.csv:2: spaces could separate"},
      {"t,x\n1,2\n3,4,5\n6,7\n", "t.csv:3: this row has 3 cells, but the table has 2"},
      {"1,2.5\n1,2,3.5\n4,5,6.5\n", "t.csv:1: this row has 2 cells, but the table has 3"},
      {"x,n\n1,\"a\n2,b\n3,\"c\"\n", "t.csv:2: a quoted cell is not closed"},
      {"x,n\n1,a\n2,\"b\n", "t.csv:3: a quoted cell is not closed"},
      {"n,x\na,1\nb,2\nTotal,3\n", "t.csv:4: the last row looks like a total"},
  };
  for (const auto& [text, message] : samples) EXPECT_THAT(why_refused(text), HasSubstr(message));
}

TEST_F(InputTable, FindsColumnsInAnyCaseOrByNumber) {
  const Table ticks = table("Time,SYMBOL,Price,price2,PRICE2\n\n2018-08-12T00:00:01,A,1,2,3\n");
  EXPECT_EQ(ticks.column("symbol"), 1U);
  EXPECT_EQ(ticks.column("3"), 2U);
  EXPECT_EQ(ticks.find({"value", "price"}), 2U);
  EXPECT_FALSE(ticks.find({"weight"}));
  EXPECT_THAT(numeric_columns(ticks), ElementsAre(2, 3, 4));
  EXPECT_THAT(refusal([&] { ticks.column("6"); }), HasSubstr("the columns are Time, SYMBOL"));
  EXPECT_THAT(refusal([&] { ticks.column("price2"); }), HasSubstr("4 and 5 are both named"));
}

TEST_F(InputTable, ARowIndexIsNotData) {
  EXPECT_THAT(numeric_columns(table(",a,b\n0,1,2\n1,3,4\n")), ElementsAre(1, 2));
}

TEST_F(InputTable, AHeaderAloneHasNoRows) {
  const Table empty = table("time;price\n");
  EXPECT_EQ(empty.rows(), 0U);
  EXPECT_EQ(empty.find({"price"}), 1U);
}

TEST_F(InputTable, RandomTablesSurviveEverySeparatorAndMark) {
  const Random random(7, 0);
  for (std::uint32_t trial = 0; trial < 200; ++trial) {
    std::uint32_t draw = 0;
    const auto below = [&](std::uint32_t limit) { return random.below(limit, trial, draw++); };
    const char separator = ",;\t "[below(4)];
    const char mark = separator != ',' && below(2) == 0 ? ',' : '.';
    const std::size_t columns = 2 + below(5);
    std::string text = below(2) == 0 ? "# A title\n" : "";
    const bool header = below(2) == 0;
    for (std::size_t i = 0; header && i < columns; ++i) {
      text += concat('c', i, i + 1 < columns ? separator : '\n');
    }
    std::vector<double> values(columns * (2 + below(6)));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::uint32_t whole = below(2000);
      values[i] = whole + 0.25;
      text += concat(whole, mark, "25", (i + 1) % columns == 0 ? '\n' : separator);
    }

    SCOPED_TRACE(text);
    const Table read = table(text);
    ASSERT_EQ(read.columns(), columns);
    ASSERT_EQ(read.rows() * columns, values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(read.number(i / columns, i % columns), values[i]);
    }
  }
}

TEST_F(InputTable, ReadsThePublicFiles) {
  PARITY_SKIP_WITHOUT_DATA();
  const std::tuple<const char*, std::size_t, std::size_t, bool> files[] = {
      {"fcm/iris_r.csv", 150, 4, true},
      {"fcm/iris_uci.csv", 150, 4, false},
      {"fcm/wine_data.csv", 178, 14, false},
      {"fcm/breast_cancer.csv", 569, 31, false},
      {"signal/monthly-sunspots.csv", 2820, 1, true},
      {"signal/sunspots.csv", 309, 2, true},
      {"ticks/btcboxJPY_2018-08-12_small.csv", 10516, 1, true},
      {"ticks/trades_first30min.csv", 4860, 2, true}};
  for (const auto& [name, rows, numeric, header] : files) {
    const Table read = table_at(*data_file(name));
    EXPECT_EQ(read.rows(), rows) << name;
    EXPECT_EQ(numeric_columns(read).size(), numeric) << name;
    EXPECT_EQ(read.has_header(), header) << name;
  }
  EXPECT_THAT(refusal([] { last_numbers(table_at(*data_file("signal/co2.csv"))); }),
              HasSubstr("co2.csv:8: co2 is empty"));
}

}  // namespace
}  // namespace parity::testing
