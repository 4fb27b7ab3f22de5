#include "scenarios/input/text.hpp"

#include <gmock/gmock.h>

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
  EXPECT_EQ(abridged(std::string(100, 'x')), std::string(60, 'x') + "...");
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

}  // namespace
}  // namespace parity::testing
