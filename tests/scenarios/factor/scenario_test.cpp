#include <gmock/gmock.h>

#include "scenarios/factor/contract.hpp"
#include "tests/support.hpp"

namespace parity::factor {
namespace {

using ::testing::HasSubstr;
using Numbers = std::vector<std::uint64_t>;

Numbers numbers_of(const Problem& problem) {
  return problem.array("number").to_vector<std::uint64_t>();
}

Numbers read_text(const std::string& text) {
  const testing::TemporaryFolder folder;
  return numbers_of(make_problem(scenario(), {}, 1, {folder.write("numbers.txt", text)}));
}

std::string refusal_of_text(const std::string& text) {
  return testing::refusal([&] { read_text(text); });
}

std::string refusal_of(const Settings& settings) {
  return testing::refusal([&] { make_problem(scenario(), settings); });
}

TEST(FactorReference, WorkedCases) {
  EXPECT_EQ(smallest_prime_factor(2), 2U);
  EXPECT_EQ(smallest_prime_factor(41003), 131U);
  EXPECT_EQ(smallest_prime_factor(41 * 41 * 41), 41U);
  EXPECT_EQ(smallest_prime_factor(4294967297), 641U);
  EXPECT_EQ(smallest_prime_factor(4294966909ULL * 4294967291ULL), 4294966909U);
  // A strong pseudoprime to every prime base below 37, and the largest 64-bit prime.
  EXPECT_EQ(smallest_prime_factor(3825123056546413051), 149491U);
  EXPECT_EQ(smallest_prime_factor(18446744073709551557ULL), 18446744073709551557ULL);
}

TEST(FactorReference, AgreesWithTrialDivision) {
  for (std::uint64_t n = 2; n < 30000; ++n) {
    std::uint64_t divisor = 2;
    while (divisor * divisor <= n && n % divisor != 0) ++divisor;
    ASSERT_EQ(smallest_prime_factor(n), n % divisor == 0 ? divisor : n) << n;
  }
}

TEST(FactorReader, FilesAsPeopleBringThem) {
  for (const char* text :
       {"41003\n18446744073709551615\n", "\uFEFF41003\r\n\r\n18446744073709551615",
        "# n factor\n  41003 131  # small\n18446744073709551615# large\n",
        "41003: 131 313\n18446744073709551615: 3 5\n",
        "My numbers\nN,Factor\n\"41003\",131\n18446744073709551615,3\n",
        "Title,\n,\nn,note\n41003,a;b\n,\n18446744073709551615,c\td\n",
        "n;weight\n41003;0,5\n18446744073709551615\t1,5\n"}) {
    EXPECT_EQ(read_text(text), (Numbers{41003, 18446744073709551615ULL})) << text;
  }
  EXPECT_EQ(read_text("n,factor\n131,131\n"), Numbers{131});
}

TEST(FactorReader, RefusalsNameTheLine) {
  for (const char* line : {"0", "1", "-7", "2.5", "1e9", "0x10", "18446744073709551616", "seven",
                           "41,003", "12,5;3", ",5"}) {
    EXPECT_THAT(refusal_of_text(concat("15\n\n", line, '\n')), HasSubstr("numbers.txt:3: "))
        << line;
  }
  for (const char* line : {"NaN,a", "n/a,a", "about 41003,a"}) {
    EXPECT_THAT(refusal_of_text(concat("n,note\n", line, "\n15,b\n")), HasSubstr("numbers.txt:2: "))
        << line;
  }
  EXPECT_THAT(refusal_of_text("-7\n15\n"), HasSubstr("numbers.txt:1: "));
  EXPECT_THAT(refusal_of_text("# nothing\n"), HasSubstr("no line starts with a number"));
}

TEST(FactorScenario, GeneratesPowersOfConsecutiveNumbers) {
  EXPECT_EQ(numbers_of(make_problem(scenario(), {{"n", "9"}, {"count", "3"}, {"power", "2"}})),
            (Numbers{81, 100, 121}));
}

TEST(FactorScenario, RefusesWhatTheKernelsCannotTake) {
  EXPECT_THAT(refusal_of({{"n", "0"}}), HasSubstr("number[0] is 0"));
  EXPECT_THAT(refusal_of({{"n", "1"}}), HasSubstr("number[0] is 1"));
  EXPECT_THAT(refusal_of({{"n", "18446744073709551615"}, {"count", "2"}}), HasSubstr("2^64"));
  EXPECT_THAT(refusal_of({{"n", "4294967296"}, {"power", "4"}}), HasSubstr("2^64"));
  EXPECT_THAT(refusal_of({{"count", "2000"}, {"blocks", "1000000"}}), HasSubstr("blocks in all"));
  const Array negative = Array::from(std::vector<std::int64_t>{15, -15});
  EXPECT_THAT(testing::refusal([&] {
                make_problem_from(scenario(), {{"number", negative}});
              }),
              HasSubstr("number"));
}

}  // namespace
}  // namespace parity::factor
