#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <limits>
#include <numeric>
#include <random>

#include "parity/difference.hpp"
#include "parity/statistics.hpp"
#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Array floats(const std::vector<float>& values) { return Array::from(values); }

TEST(Difference, SignedZerosDifferAndAllNansAreEqual) {
  const auto zeros = find_mismatch(floats({0.0F}), floats({-0.0F})).value_or(Mismatch{});
  EXPECT_EQ(zeros.max_ulps, 1U);
  EXPECT_EQ(zeros.right_value, "-0 (0x80000000)");
  EXPECT_NE(digest({{"x", floats({0.0F})}}), digest({{"x", floats({-0.0F})}}));

  const Array quiet = floats({std::nanf("1")});
  const Array other = floats({-std::nanf("2")});
  EXPECT_FALSE(find_mismatch(quiet, other));
  EXPECT_EQ(digest({{"x", quiet}}), digest({{"x", other}}));
}

TEST(Difference, NoToleranceExcusesANan) {
  const Tolerance huge{std::numeric_limits<std::uint64_t>::max(), 1e300, 1e300};
  const auto mismatch = find_mismatch(floats({1}), floats({std::nanf("")}), huge);
  EXPECT_EQ(mismatch.value_or(Mismatch{}).beyond_tolerance, 1);
}

TEST(Difference, NamesTheFirstElementBeyondTolerance) {
  const Array left = Array::from<std::int32_t>({1, 2, 3, -4, 5, 6}, {2, 3});
  const Array right = Array::from<std::int32_t>({1, 3, 3, 4, 5, 6}, {2, 3});
  const auto mismatch = find_mismatch(left, right, Tolerance{1}).value_or(Mismatch{});
  EXPECT_EQ(mismatch.count, 2);
  EXPECT_EQ(mismatch.beyond_tolerance, 1);
  EXPECT_EQ(mismatch.max_ulps, 8U);
  EXPECT_THAT(mismatch.first_index, ElementsAre(1, 0));
}

TEST(Array, ConvertsOnlyWithoutLoss) {
  EXPECT_THAT(
      Array::from<std::int64_t>({0, 255}).converted(Type::u8, "x").to_vector<std::uint8_t>(),
      ElementsAre(0, 255));
  EXPECT_THAT(refusal([] {
                Array::from<int>({1, -1}).converted(Type::u8, "x");
              }),
              HasSubstr("x: element 1 is -1"));
  EXPECT_THAT(refusal([] { Array::from<double>({0.1}).converted(Type::f32, "x"); }),
              HasSubstr("f32 cannot hold"));
  EXPECT_THAT(refusal([] { element_count({1LL << 40, 1LL << 40}); }), HasSubstr("no array"));
}

TEST(Sampling, IsRisingSeededAndKeepsBothEnds) {
  const auto sample = sample_indices(1000, 30, 7);
  ASSERT_EQ(sample.size(), 30U);
  EXPECT_EQ(sample.front(), 0);
  EXPECT_EQ(sample.back(), 999);
  EXPECT_EQ(std::adjacent_find(sample.begin(), sample.end(), std::greater_equal<>()), sample.end());
  EXPECT_EQ(sample, sample_indices(1000, 30, 7));
  EXPECT_NE(sample, sample_indices(1000, 30, 8));
  EXPECT_THAT(sample_indices(3, 30, 7), ElementsAre(0, 1, 2));
}

TEST(Statistics, IntervalUsesTheTabulatedOrderStatistics) {
  std::vector<double> samples(100);
  std::iota(samples.rbegin(), samples.rend(), 1);
  const Interval interval = median_interval(samples);
  EXPECT_EQ(interval.median, 50.5);
  EXPECT_EQ(interval.low, 40);
  EXPECT_EQ(interval.high, 61);
}

TEST(Statistics, IntervalCoversTheMedianOfASkewedDistribution) {
  std::mt19937_64 random(1);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> samples(25);
    for (double& sample : samples) sample = 1 / (1 - static_cast<double>(random() >> 11) * 0x1p-53);
    const Interval interval = median_interval(samples);
    if (interval.low <= 2 && 2 <= interval.high) ++covered;
  }
  EXPECT_GE(covered, 935);
  EXPECT_LE(covered, 980);
}

TEST(Statistics, GateFailsOnlyAboveTheWholeInterval) {
  EXPECT_EQ(judge({1.05, 1.03, 1.06}, 1.02), Gate::failed);
  EXPECT_EQ(judge({1.03, 1.01, 1.06}, 1.02), Gate::inconclusive);
  EXPECT_EQ(judge({1.01, 1.00, 1.02}, 1.02), Gate::passed);
}

TEST(Parameters, HaveOneSpellingAndRefuseTheImpossible) {
  Parameters parameters({Parameter::integer("n", "1", 0, 5000, ""), Parameter::precision()});
  parameters.set("n", "1e3");
  parameters.set("precision", "F64");
  EXPECT_EQ(parameters.values(), (Settings{{"n", "1000"}, {"precision", "f64"}}));
  for (const char* value : {"-1", "5001", "1.5", "", "nan", "12x"}) {
    EXPECT_THAT(refusal([&] { parameters.set("n", value); }), HasSubstr("from 0 to 5000")) << value;
  }
  EXPECT_THAT(refusal([&] { parameters.set("m", "1"); }), HasSubstr("n, precision"));
  EXPECT_THAT(refusal([&] { parameters.dictate("n", 7); }), HasSubstr("the input has n=7"));
}

TEST(Files, AFailedWriteLeavesTheEarlierFileWholeAndNothingElse) {
  const TemporaryFolder folder;
  const std::string path = folder.write("result", "earlier");
  const auto fails_half_way = [](std::ostream& out) {
    out << "half" << std::flush;
    out.setstate(std::ios::badbit);
  };
  EXPECT_THAT(refusal([&] { write_file(path, fails_half_way); }), HasSubstr(path));
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, WritingThroughALinkKeepsTheLink) {
  const TemporaryFolder folder;
  std::filesystem::create_symlink(folder.write("target", "old"), folder.path("link"));
  write_file(folder.path("link"), "new");
  EXPECT_EQ(read_file(folder.path("target")), "new");
}

TEST(Shell, QuotesWhatAShellWouldInterpret) {
  EXPECT_EQ(shell_word("n=1,2"), "n=1,2");
  EXPECT_EQ(shell_word("it's $(x)"), R"sh('it'\''s $(x)')sh");
  EXPECT_EQ(shell_word(""), "''");
}

}  // namespace
}  // namespace parity::testing
