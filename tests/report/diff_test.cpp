#include "parity/diff.hpp"

#include <cmath>
#include <random>

#include "cli/diff/comparison.hpp"
#include "parity/formats.hpp"
#include "parity/npy.hpp"
#include "tests/report/records.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

class Diff : public ::testing::Test {
 protected:
  Exit of_paths(const std::string& before, const std::string& after,
                const DiffOptions& options = {}) {
    std::ostringstream out;
    const Exit exit = diff(before, after, options, out);
    text = out.str();
    return exit;
  }
  Exit of_records(std::optional<double> max_ratio = {}) {
    return of_paths(folder.write("old.json", to_json(old_record)),
                    folder.write("new.json", to_json(new_record)), {max_ratio, {}});
  }
  std::string npy(const std::string& name, const Array& array) const {
    std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
    write_npy(folder.path(name), array);
    return folder.path(name);
  }

  TemporaryFolder folder;
  Record old_record = record_of({timed_result("a/b"), timed_result("a/c")});
  Record new_record = old_record;
  std::string text;
};

TEST_F(Diff, FindsNothingBetweenAFileAndItself) {
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("2 the same, 0 different"));
  EXPECT_THAT(text, HasSubstr("4 passed, 0 inconclusive"));
}

TEST_F(Diff, DoesNotPassTimesFromASharedGpu) {
  // Spelled out, since files that hold these words must keep their meaning.
  const std::string note = "another process was using the GPU, so the times are not reliable";
  old_record.results[0].notes = {note};
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("2 passed, 2 inconclusive"));
  EXPECT_THAT(text, HasSubstr("was measured on a shared GPU"));

  new_record.results[1].notes = {note};
  new_record.results[1].backends["kokkos"] = timed_side(5);
  EXPECT_EQ(of_records(1.02), Exit::too_slow);
  EXPECT_THAT(text, HasSubstr("0 passed, 3 inconclusive, 1 too slow"));
}

TEST_F(Diff, ReportsChangedBitsBeforeSpeed) {
  new_record.results[1].backends["kokkos"] = timed_side(5);
  new_record.results[1].backends["kokkos"].digest = "d2";
  EXPECT_EQ(of_records(1.02), Exit::differs);
  EXPECT_THAT(text, HasSubstr("a/c tuned: bits changed: kokkos d1 -> d2"));
}

TEST_F(Diff, ComparesBitsOnlyForTheSameInputsAndParameters) {
  for (Result& result : new_record.results) result.backends["cuda"].digest = "d2";
  new_record.results[0].input_digest = "i2";
  new_record.results[1].parameters["n"] = "7";
  EXPECT_EQ(of_records(), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("a/b tuned: not compared, since the inputs differ"));
  EXPECT_THAT(text, HasSubstr("n 1000 -> 7"));
}

TEST_F(Diff, MatchesAcrossANewParameterAndANewOrder) {
  std::swap(new_record.results[0], new_record.results[1]);
  new_record.results[0].parameters["added"] = "1";
  new_record.results[0].backends["cuda"].digest = "d2";
  EXPECT_EQ(of_records(), Exit::differs);
  EXPECT_THAT(text, HasSubstr("a/c tuned: bits changed"));
}

TEST_F(Diff, FailsForAResultThatNoLongerPasses) {
  new_record.results[0].verdict = Verdict::not_repeatable;
  EXPECT_EQ(of_records(), Exit::differs);
  EXPECT_THAT(text, HasSubstr("was identical and is now not repeatable"));
}

TEST_F(Diff, GatesOnlyWhenTheWholeIntervalIsAbove) {
  new_record.results[0].backends["cuda"] = timed_side(2.1);
  EXPECT_EQ(of_records(), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("slower"));
  EXPECT_EQ(of_records(1.02), Exit::too_slow);
  EXPECT_THAT(text, HasSubstr("a/b tuned on cuda: too slow"));
  EXPECT_EQ(of_records(1.049), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("--max-seconds"));
  new_record.results[0].backends["cuda"].samples_ms = {2.1};
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("too few samples"));
}

TEST_F(Diff, DoesNotGateAcrossCardsOrSizes) {
  new_record.results[0].backends["cuda"] = timed_side(9);
  new_record.environment.gpu = "Card B";
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  EXPECT_THAT(text, ::testing::ContainsRegex("GPU +Card A +Card B"));
  EXPECT_THAT(text, HasSubstr("different cards"));

  new_record.environment = old_record.environment;
  new_record.results[0].parameters["n"] = "4500";
  new_record.results[0].input_digest = "i2";
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("the work differs"));
}

TEST_F(Diff, NamesMissingCasesAndRefusesIfNoneIsShared) {
  new_record.results[1].name = "a/d";
  new_record.results[0].backends.erase("cuda");
  EXPECT_EQ(of_records(), Exit::agreed);
  for (const char* part :
       {"a/c tuned: missing from new", "a/d tuned: only in new", "back end cuda: missing"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  new_record.results[0].name = "a/e";
  EXPECT_THAT(refusal([&] { of_records(); }), HasSubstr("no case in common"));
}

TEST_F(Diff, ComparesArraysWithAndWithoutATolerance) {
  const std::string a = npy("a.npy", Array::from<float>({1, 2, 3, 4}, {2, 2}));
  const std::string b =
      npy("b.npy", Array::from<float>({1, 2, std::nextafter(3.0F, 4.0F), 4}, {2, 2}));
  EXPECT_EQ(of_paths(a, a), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("identical"));
  EXPECT_EQ(of_paths(a, b), Exit::differs);
  EXPECT_THAT(text, HasSubstr("first at index [1, 0]"));
  EXPECT_EQ(of_paths(a, b, {{}, Tolerance{1, 0, 0}}), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("within tolerance"));
  EXPECT_THAT(text, Not(HasSubstr("identical")));
  EXPECT_EQ(of_paths(a, npy("flat.npy", Array::from<float>({1, 2, 3, 4}))), Exit::differs);
}

TEST_F(Diff, ComparesFoldersByName) {
  for (const char* name : {"a/x.npy", "b/x.npy"}) npy(name, Array::from<int>({1}));
  EXPECT_EQ(of_paths(folder.path("a"), folder.path("b")), Exit::agreed);
  npy("a/y.npy", Array::from<int>({2}));
  EXPECT_EQ(of_paths(folder.path("a"), folder.path("b")), Exit::differs);
  EXPECT_THAT(text, HasSubstr("missing from new"));
}

TEST_F(Diff, RefusesWhatItCannotCompare) {
  const std::string array = npy("a/x.npy", Array::from<int>({1}));
  const std::string record = folder.write("r.json", to_json(old_record));
  EXPECT_THAT(refusal([&] { of_paths(array, record); }), HasSubstr("cannot compare a .npy file"));
  EXPECT_THAT(refusal([&] { of_paths(array, folder.path("gone")); }), HasSubstr("gone: "));
  EXPECT_THAT(refusal([&] { of_paths(array, array, {1.02, {}}); }), HasSubstr("--max-ratio"));
  EXPECT_THAT(refusal([&] {
                of_paths(record, record, {{}, Tolerance{}});
              }),
              HasSubstr("tolerance"));
  EXPECT_THAT(refusal([&] { of_paths(folder.path(), folder.path()); }), HasSubstr(".npy"));
}

TEST(UnpairedRatio, GivesTheOrderStatisticsOfAllRatios) {
  // Tables of the Mann-Whitney statistic put the 95% limits for 5 and 5 samples at the third ratio
  // from either end, and the approximation takes the same.
  const auto ratio = report::unpaired_ratio({10, 20, 30, 40, 50}, {1, 2, 4, 5, 8});
  ASSERT_TRUE(ratio);
  EXPECT_EQ(ratio->low, 2.5);
  EXPECT_EQ(ratio->median, 8);
  EXPECT_EQ(ratio->high, 30);
  EXPECT_FALSE(report::unpaired_ratio({1, 2, 3}, {1, 2, 3}));
}

TEST(UnpairedRatio, CoversTheTruthNineteenTimesInTwenty) {
  std::mt19937 random(1);
  const auto skewed = [&](int count, double scale) {
    std::vector<double> samples(count);
    for (double& sample : samples) sample = scale * (1 + std::pow(random() * 0x1p-32, 4));
    return samples;
  };
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const std::vector<double> slower = skewed(30, 1.05);
    const Interval ratio = report::unpaired_ratio(slower, skewed(20, 1)).value_or(Interval{});
    covered += ratio.low <= 1.05 && 1.05 <= ratio.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 950, 20);
}

}  // namespace
}  // namespace parity::testing
