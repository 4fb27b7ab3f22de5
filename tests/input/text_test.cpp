#include "support/text.hpp"

#include <gmock/gmock.h>

#include "support/cell.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::string_literals;

TEST(InputText, DropsTheByteOrderMarkAndEveryKindOfLineEnd) {
  const TemporaryFolder folder;
  const TextFile file(folder.write("a.txt", "\xEF\xBB\xBFone\r\n\ntwo\rthr\xC3\xA9"));
  EXPECT_THAT(file.lines(), ElementsAre("one", "", "two", "thr\xC3\xA9"));
  EXPECT_EQ(file.place(2), folder.path("a.txt") + ":3");
}

TEST(InputText, RefusesOtherEncodingsByLine) {
  const TemporaryFolder folder;
  for (const std::string& line :
       {"caf\xE9 noir"s, "1\0002\000"s, "\xED\xA0\x80"s, "cut \xE2\x82"s}) {
    const std::string path = folder.write("a.txt", "fine\n" + line);
    EXPECT_THAT(refusal([&] { const TextFile file(path); }),
                HasSubstr("a.txt:2: this is not UTF-8"));
  }
}

TEST(InputText, SplitsAndTrims) {
  EXPECT_THAT(split("  a\t b,c "), ElementsAre("a", "b,c"));
  EXPECT_THAT(split("1,,2", ","), ElementsAre("1", "2"));
  EXPECT_EQ(trim(" \ta b\r\n"), "a b");
  EXPECT_EQ(lower_case("Time_\xC3\x89"), "time_\xC3\x89");
}

TEST(InputText, ExcerptsAreShortAndHarmless) {
  EXPECT_EQ(excerpt("a\x1B[2J\xFF\xC3\xA9"), "\"a\\x1b[2J\\xff\xC3\xA9\"");
  EXPECT_EQ(printable(std::string(100, 'x')), std::string(60, 'x') + "...");
}

TEST(InputText, ParsesWholeNumbersOnly) {
  EXPECT_EQ(parse_real("+1.5e2"), 150);
  EXPECT_EQ(parse_real("-2.5D-01"), -0.25);
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parse_unsigned("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"", "+", "+-1", "++1", "1 ", "1,5", "0x10", "1e999", "1.5x"}) {
    EXPECT_FALSE(parse_real(text)) << text;
  }
  EXPECT_FALSE(parse_integer("1.0"));
  EXPECT_FALSE(parse_unsigned("-1"));
  EXPECT_FALSE(parse_unsigned("18446744073709551616"));
}

TEST(InputTime, ReadsSecondsExactly) {
  EXPECT_EQ(parse_nanoseconds("1534032019.123456789"), 1534032019123456789);
  EXPECT_EQ(parse_nanoseconds("3.420129105600000000e+04"), 34201291056000);
  EXPECT_EQ(parse_nanoseconds("-.5"), -500000000);
  EXPECT_EQ(parse_nanoseconds("1e-9"), 1);
  EXPECT_EQ(parse_nanoseconds("0e-99"), 0);
}

TEST(InputTime, ReadsIsoDates) {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t midnight = 1534032000 * second;
  for (const char* text :
       {"2018-08-12", "2018-08-12 00:00", "2018-08-12T00:00:00", "2018-08-12T00:00:00Z",
        "2018-08-12 09:00:00+09:00", "2018-08-12T00:00Z", "2018-08-11T19:00:00-0500",
        "2018-08-11 23:30:00 -00:30", "2018-08-12 02:00:00+02", "2018-08-12 00:00:00 UTC"}) {
    EXPECT_EQ(parse_nanoseconds(text), midnight) << text;
  }
  EXPECT_EQ(parse_nanoseconds("2018-08-12 00:00:19.000000001Z"), midnight + 19 * second + 1);
  EXPECT_EQ(parse_nanoseconds("1969-12-31T23:59:59,5"), -second / 2);
}

TEST(InputTime, RefusesWhatIsInexactOrAmbiguous) {
  for (const char* text :
       {"", ".", "1e", "0.0000000001", "1534032019123", "1e400", "nan", "01/02/2024", "2023-02-29",
        "2024-01-01 25:00:00", "2263-01-01", "2024-01-01 10:00:00 PM", "2024-01-31 09:31:00-Z",
        "2024-01-31 09:31:0", "2024-01-31 09:31-", "2024+01+31", "2024-01-01T00:00:00."}) {
    EXPECT_FALSE(parse_nanoseconds(text)) << text;
  }
}

}  // namespace
}  // namespace parity::testing
