#include "parity/diff.hpp"

#include <cmath>
#include <random>

#include "parity/formats.hpp"
#include "parity/npy.hpp"
#include "parity/system.hpp"
#include "report/diff/comparison.hpp"
#include "tests/core/packing.hpp"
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
                    folder.write("new.json", to_json(new_record)), {max_ratio, {}, strict});
  }
  std::string npy(const std::string& name, const Array& array) const {
    std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
    write_npy(folder.path(name), array);
    return folder.path(name);
  }

  TemporaryFolder folder;
  Record old_record = record_of({timed_result("a/b"), timed_result("a/c")});
  Record new_record = old_record;
  bool strict = false;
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
  EXPECT_THAT(text, HasSubstr("the times are in doubt (shared GPU)"));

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

TEST_F(Diff, FailsForAFailureThatTheOldFileLacks) {
  new_record.results.push_back(wrong_result("a/new"));
  EXPECT_EQ(of_records(), Exit::differs);
  EXPECT_THAT(text, HasSubstr("replay: parity check a/new"));
}

TEST_F(Diff, SaysLastWhatWasNotShownAndIsStrictOnRequest) {
  const std::pair<void (*)(Record&), const char*> losses[] = {
      {[](Record& r) { r.results.pop_back(); }, "1 result missing from new"},
      {[](Record& r) {
         r.results[0].backends.erase("kokkos");
         r.results[0].ratio.reset();
       },
       "1 back end missing from new"},
      {[](Record& r) { r.results[0].input_digest = "i2"; }, "1 result with bits not compared"},
      {[](Record& r) { r.results[0].verdict = Verdict::unverified; }, "1 result unverified"},
      {[](Record& r) { r.results[0].vacuous = true; }, "1 result vacuous"},
      {[](Record& r) { r.results[0].backends["cuda"] = timed_side(2.04); }, "1 time inconclusive"},
      {[](Record& r) { r.results[0].backends["cuda"] = {}; }, "1 time not gated"},
      {[](Record& r) { r.environment.gpu = "Card B"; }, "4 times not gated"},
      {[](Record& r) { r.incomplete = true; }, "1 file incomplete"}};
  for (const auto& [lose, words] : losses) {
    lose(new_record = old_record);
    for (const Exit expected : {Exit::agreed, Exit::not_shown}) {
      strict = expected == Exit::not_shown;
      EXPECT_EQ(of_records(1.02), expected) << words;
      EXPECT_THAT(text, ::testing::ContainsRegex(concat("Not shown: [^\n]*", words, "[^\n]*\n$")));
    }
  }
  new_record.results[0].backends["cuda"] = timed_side(9);
  EXPECT_EQ(of_records(1.02), Exit::too_slow);
  new_record = old_record;
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  new_record = old_record = record_of({untimed_result("a/b", "")});
  EXPECT_EQ(of_records(1.02), Exit::not_shown);
}

TEST_F(Diff, GatesContestantsOfAnyName) {
  for (Result& result : old_record.results) {
    result.baseline = "mine";
    result.backends = {{"mine", timed_side(2)}, {"threads", timed_side(3)}};
    result.backends["threads"].processor = "host";
  }
  new_record = old_record;
  new_record.environment.cpu = "another";
  new_record.results[0].backends["threads"].samples_ms = timed_side(9).samples_ms;
  EXPECT_EQ(of_records(1.02), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("different processors"));
  new_record.environment.kokkos_space = "another";
  new_record.results[0].backends["mine"] = timed_side(9);
  EXPECT_EQ(of_records(1.02), Exit::too_slow);
}

TEST_F(Diff, ReadsSubfoldersAndArchivesInTheOrderOfTheirSteps) {
  const std::string one = read_file(npy("one.npy", Array::from<int>({1})));
  const std::string two = read_file(npy("two.npy", Array::from<int>({2})));
  const auto of_folders = [&] { return of_paths(folder.path("a"), folder.path("b")); };
  for (const std::string side : {"a", "b"}) {
    for (const char* name : {"/step10/u.npy", "/step3/u.npy"})
      npy(side + name, Array::from<int>({1}));
    write_zip(folder.path(side + "/state.npz"), {{"v.npy", one}});
  }
  std::filesystem::create_directory_symlink("..", folder.path("a/step3/up"));
  EXPECT_EQ(of_folders(), Exit::agreed);
  EXPECT_THAT(text, ::testing::ContainsRegex("state.npz/v .*step3/u .*step10/u "));
  folder.write("b/step10/u.npy", two);
  EXPECT_EQ(of_folders(), Exit::differs);
  folder.write("b/step10/u.npy", one);
  write_zip(folder.path("b/state.npz"), {{"v.npy", two}});
  EXPECT_EQ(of_folders(), Exit::differs);
  EXPECT_EQ(of_paths(folder.path("a/state.npz"), folder.path("b/state.npz")), Exit::differs);
}

TEST_F(Diff, DoesNotCallNothingIdentical) {
  for (const Array& array : {Array::from<float>({NAN, NAN}), Array::of<int>({0, 3})}) {
    const std::string path = npy("a.npy", array);
    EXPECT_EQ(of_paths(path, path), Exit::agreed);
    EXPECT_THAT(text, ::testing::EndsWith("Not shown: 1 array vacuous\n"));
    EXPECT_THAT(text, Not(HasSubstr("identical")));
    EXPECT_EQ(of_paths(path, path, {{}, {}, true}), Exit::not_shown);
  }
  const std::string some = npy("a.npy", Array::from<float>({NAN, 1}));
  EXPECT_EQ(of_paths(some, some, {{}, {}, true}), Exit::agreed);
}

TEST_F(Diff, NamesWhatItCouldNotCompareInAFolder) {
  for (const char* name : {"a/inputs/x.npy", "a/y.npy", "b/y.npy"})
    npy(name, Array::from<int>({1}));
  std::string words = read_file(folder.path("a/y.npy"));
  words.replace(words.find("<i4"), 3, "<U1");
  for (const std::string side : {"a", "b"}) {
    write_zip(folder.path(side + "/labels.npz"), {{"name.npy", words}});
    folder.write(side + "/dump.bin", side);
    folder.write(side + "/same.txt", "same");
  }
  EXPECT_EQ(of_paths(folder.path("a"), folder.path("b"), {{}, {}, true}), Exit::not_shown);
  EXPECT_THAT(text,
              HasSubstr("1 array not compared; 1 input in one folder only; 1 other file not"));
}

TEST_F(Diff, CountsHalfPrecisionInItsOwnUlps) {
  const auto halves = [&](const char* name, const std::vector<std::uint16_t>& bits) {
    std::string bytes = read_file(npy(name, Array::from(bits)));
    return folder.write(name, bytes.replace(bytes.find("u2"), 2, "f2"));
  };
  const std::string a = halves("a.npy", {0x3C00, 0x0001, 0x4000});
  const std::string b = halves("b.npy", {0x3C01, 0x8000, 0x4000});
  EXPECT_EQ(of_paths(a, b, {{}, Tolerance{2, 0, 0}}), Exit::agreed);
  EXPECT_THAT(text, HasSubstr("largest distance: 2 ULPs"));
  EXPECT_EQ(of_paths(a, b, {{}, Tolerance{1, 0, 0}}), Exit::differs);
  EXPECT_THAT(text, ::testing::ContainsRegex("first at index .1.*0x0001.*0x8000"));
  EXPECT_EQ(of_paths(a, b, {{}, Tolerance{1, 1e-6, 0}}), Exit::agreed);
}

TEST_F(Diff, RefusesWhatItCannotCompare) {
  const std::string array = npy("a/x.npy", Array::from<int>({1}));
  const TemporaryFolder empty;
  const std::string record = folder.write("r.json", to_json(old_record));
  EXPECT_THAT(refusal([&] { of_paths(array, record); }), HasSubstr("cannot compare a .npy file"));
  EXPECT_THAT(refusal([&] { of_paths(array, folder.path("gone")); }), HasSubstr("gone: "));
  EXPECT_THAT(refusal([&] { of_paths(array, array, {1.02, {}}); }), HasSubstr("--max-ratio"));
  EXPECT_THAT(refusal([&] {
                of_paths(record, record, {{}, Tolerance{}});
              }),
              HasSubstr("tolerance"));
  EXPECT_THAT(refusal([&] { of_paths(empty.path(), empty.path()); }), HasSubstr(".npy"));
}

TEST(UnpairedRatio, GivesTheOrderStatisticsOfAllRatios) {
  // Tables of the Mann-Whitney statistic put the 95% limits for 5 and 5 samples at the third ratio
  // from either end, and the approximation takes the same.
  const auto ratio = unpaired_ratio({10, 20, 30, 40, 50}, {1, 2, 4, 5, 8});
  ASSERT_TRUE(ratio);
  EXPECT_EQ(ratio->low, 2.5);
  EXPECT_EQ(ratio->median, 8);
  EXPECT_EQ(ratio->high, 30);
  EXPECT_FALSE(unpaired_ratio({1, 2, 3}, {1, 2, 3}));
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
    const Interval ratio = unpaired_ratio(slower, skewed(20, 1)).value_or(Interval{});
    covered += ratio.low <= 1.05 && 1.05 <= ratio.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 950, 20);
}

}  // namespace
}  // namespace parity::testing
