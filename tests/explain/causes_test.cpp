// The rules that share out a gap, on profiles that are made up. replay_test.cpp has real ones.
#include <gmock/gmock.h>

#include "explain/causes/causes.hpp"
#include "parity/formats.hpp"
#include "report/text/findings.hpp"

namespace parity {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Two sides with the same 1 ms kernel on an H100, until a test says otherwise.
class ExplainCauses : public ::testing::Test {
 protected:
  ExplainCauses() {
    BackendResult side;
    side.median_ms = 1;
    side.timer = "events";
    side.profile = Profile{{scale()}, 1};
    side.profile->device = DeviceLimits{132, 1980000, 2048, 32, 65536, 233472};
    result.backends = {{"cuda", side}, {"kokkos", side}};
    kernel("kokkos").name = "Scale";
  }

  static KernelProfile scale() {
    KernelProfile made{"scale", 1, {4096, 1, 1}, {256, 1, 1}, 32, 0, 0, 1.0, 1.0, "_Z5scale"};
    Counters& counters = made.counters.emplace();
    counters.by_warps = {{"load 4", 1e7}, {"f32 add", 1e7}};
    counters.stalls = {{"global memory", 0.9}};
    counters.sectors = counters.ideal_sectors = 4e7;
    counters.threads = counters.working_threads = 4096 * 256;
    counters.active_lanes = 32;
    return made;
  }

  Profile& counts(const std::string& side) { return *result.backends.at(side).profile; }
  KernelProfile& kernel(const std::string& side) { return counts(side).kernels.back(); }

  /// The kinds of the findings.
  std::vector<std::string> causes_at(double ratio, double spread = 0.005) {
    BackendResult& port = result.backends.at("kokkos");
    port.median_ms = ratio;
    port.ratio = Interval{ratio, ratio - spread, ratio + spread};
    result.findings = find_causes(result);
    std::vector<std::string> kinds;
    kinds.reserve(result.findings.size());
    for (const Finding& finding : result.findings) kinds.push_back(finding.kind_name());
    return kinds;
  }
  std::string words(FindingKind kind) const { return report::sentence(*result.find(kind)); }

  Result result;
};

TEST_F(ExplainCauses, NothingWithoutARatio) { EXPECT_THAT(find_causes(result), IsEmpty()); }

TEST_F(ExplainCauses, SmallOrNoisyGapsBlameNothing) {
  kernel("kokkos").counters->by_warps["local fixed"] = 1e8;
  EXPECT_THAT(causes_at(1.02), ElementsAre("no gap"));
  EXPECT_THAT(causes_at(1.1, 0.2), ElementsAre("noisy gap"));
  EXPECT_THAT(kernels_to_inspect(result), IsEmpty());
}

TEST_F(ExplainCauses, ASpillIsBlamedOnlyIfItCanCostThatMuch) {
  kernel("kokkos").device_ms = 2;
  kernel("kokkos").counters->by_warps["local fixed"] = 1e4;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "unknown in kernel"));
  EXPECT_THAT(words(FindingKind::unknown_in_kernel), HasSubstr("Not known, in Scale"));
  kernel("kokkos").counters->by_warps["local fixed"] = 1e8;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "spills"));
  EXPECT_THAT(words(FindingKind::spills),
              HasSubstr("Spills, in Scale: up to 100% of the gap (1.00 ms)"));
}

TEST_F(ExplainCauses, NoLayoutIsAdvisedWhereHalfOfTheAccessesCoalesce) {
  kernel("kokkos").device_ms = 2;
  kernel("kokkos").counters->sectors *= 4.5;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "uncoalesced"));
  kernel("cuda").counters->by_warps.insert({{"shared 4", 1e7}, {"barrier", 1e6}});
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "crosswise"));
  kernel("kokkos").counters->sectors = 8 * kernel("kokkos").counters->ideal_sectors;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "uncoalesced"));
}

TEST_F(ExplainCauses, FastMathsOnOneSideIsBlamedEvenWithFewWarpsToIssue) {
  kernel("kokkos").device_ms = 2;
  Counters& exact = *kernel("kokkos").counters;
  exact.stalls = {{"instructions", 0.9}};
  exact.by_warps.insert({{"special function", 1e6}, {"f32 fma", 1e7}});
  kernel("cuda").counters->by_warps["special function"] = 1e6;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "unknown in kernel"));
  kernel("cuda").counters->by_warps["approximation"] = 1e6;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "exact maths"));
}

/// Both sides run many warps, each with little to do.
class ExplainSetUp : public ExplainCauses {
 protected:
  static constexpr double warps = 1 << 22;

  ExplainSetUp() {
    for (const char* side : {"cuda", "kokkos"}) {
      kernel(side).grid = {1 << 19, 1, 1};
      kernel(side).counters->threads = kernel(side).counters->working_threads = 32 * warps;
      kernel(side).counters->by_warps = {{"f32 fma", 200 * warps}};
    }
  }
};

TEST_F(ExplainSetUp, VectorRangesAreToldFromTheSetUpOfTheirTeam) {
  kernel("kokkos").symbol = "cuda_parallel_launch 10TeamPolicy";
  kernel("kokkos").device_ms = 1.25;
  Tally& executed = kernel("kokkos").counters->by_warps;
  executed["integer 32"] = 60 * warps;
  EXPECT_THAT(causes_at(1.25), ElementsAre("gap", "thin teams"));
  executed["warp sync"] = warps;
  executed["division 32"] = 2 * warps;
  EXPECT_THAT(causes_at(1.25), ElementsAre("gap", "vector ranges"));
  EXPECT_THAT(words(FindingKind::vector_ranges), HasSubstr("63 more for each ThreadVectorRange"));
}

TEST_F(ExplainSetUp, MDRangePolicyIsBlamedOnlyForWhatItsSetUpCanCost) {
  kernel("kokkos").symbol = "cuda_parallel_launch 13MDRangePolicy 4RankILj2";
  kernel("kokkos").grid = {1, 65535, 1};
  kernel("kokkos").device_ms = 1.25;
  Tally& executed = kernel("kokkos").counters->by_warps;
  executed["integer 64"] = 50 * warps;
  EXPECT_THAT(causes_at(1.25), ElementsAre("gap", "mdrange overhead"));
  EXPECT_THAT(words(FindingKind::mdrange_overhead), HasSubstr("50 more for each index"));
  executed["integer 64"] = 100 * warps;
  EXPECT_THAT(causes_at(1.25), ElementsAre("gap", "wide indices"));
}

TEST_F(ExplainCauses, ASmallerCacheIsBlamedOnTheThreadsIfMoreShareIt) {
  for (const char* side : {"cuda", "kokkos"}) {
    kernel(side).occupancy = 1;
    kernel(side).counters->sectors = 1e9;
    kernel(side).counters->ideal_sectors = 1e8;
    kernel(side).counters->stalls = {{"global memory", 0.9}};
  }
  kernel("kokkos").shared_bytes = 12 * 1024;
  kernel("kokkos").device_ms = 1.25;
  EXPECT_THAT(causes_at(1.25), ElementsAre("gap", "crowded cache"));
  kernel("cuda").occupancy = 0.75;
  EXPECT_THAT(causes_at(1.25), ElementsAre("gap", "crowding threads"));
  EXPECT_THAT(words(FindingKind::crowding_threads), HasSubstr("an occupancy of 100% against 75%"));
}

TEST_F(ExplainCauses, WithoutCountersMachineCodeIsOnlyALead) {
  for (const char* side : {"cuda", "kokkos"}) {
    kernel(side).counters.reset();
    kernel(side).code = {{"load 4", 1}};
    counts(side).unseen["counters"] = "ncu is missing";
  }
  kernel("kokkos").device_ms = 2;
  kernel("kokkos").code["local fixed"] = 8;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "unknown in kernel", "unseen"));
  EXPECT_THAT(words(FindingKind::unknown_in_kernel), HasSubstr("only counters can tell: Spills."));
  EXPECT_EQ(words(FindingKind::unseen), "Not seen: counters, since ncu is missing.");
}

TEST_F(ExplainCauses, BlamesCudaInItsOwnWordsWhenItIsSlower) {
  kernel("cuda").counters->sectors *= 8;
  kernel("kokkos").device_ms = 0.5;
  EXPECT_THAT(causes_at(0.5), ElementsAre("gap", "uncoalesced"));
  EXPECT_THAT(words(FindingKind::gap), HasSubstr("cuda takes 100%"));
  EXPECT_THAT(words(FindingKind::uncoalesced), HasSubstr("threadIdx.x"));
}

TEST_F(ExplainCauses, OneFenceIsNotBlamedForAMillisecond) {
  counts("kokkos").synchronisations = 1;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "unknown outside kernels"));
  counts("kokkos").synchronisations = 100;
  EXPECT_THAT(causes_at(2), ElementsAre("gap", "fences"));
}

TEST_F(ExplainCauses, DispatchCountsOnlyUnderTheWallClock) {
  result.backends.at("kokkos").dispatch_ms = 0.2;
  EXPECT_THAT(causes_at(1.2), ElementsAre("gap", "unknown outside kernels"));
  result.backends.at("kokkos").timer = "wall clock";
  EXPECT_THAT(causes_at(1.2), ElementsAre("gap", "dispatch"));
}

TEST_F(ExplainCauses, ATinyKernelDoesNotMisalignTheOthers) {
  std::vector<KernelProfile>& kernels = counts("kokkos").kernels;
  kernels.insert(kernels.begin(), {"Fill", 1, {1}, {32}, 8, 0, 0, 0.5, 0.001, "_Z4fill"});
  kernel("kokkos").device_ms = 9;
  kernel("kokkos").counters->by_warps["local indexed"] = 1e9;
  EXPECT_THAT(causes_at(9), ElementsAre("gap", "private array"));
  EXPECT_THAT(kernels_to_inspect(result),
              ElementsAre(::testing::Pair("cuda", ElementsAre("_Z5scale")),
                          ::testing::Pair("kokkos", ElementsAre("_Z5scale"))));
}

TEST_F(ExplainCauses, AWholeApplicationGetsThreeCausesLargestFirst) {
  result.programs.emplace();
  counts("cuda").kernels.clear();
  counts("kokkos").kernels.clear();
  for (int k = 0; k < 40; ++k) {
    const std::string name = "step" + std::to_string(k);
    for (const char* side : {"cuda", "kokkos"}) {
      counts(side).kernels.push_back(scale());
      kernel(side).name = name;
    }
    result.programs->kernels.push_back({{{{name}, {name}}}});
    Counters& counters = *kernel("kokkos").counters;
    kernel("kokkos").device_ms += 0.1 * (2 + k % 4);
    if (k % 4 == 0) counters.by_warps["local fixed"] = 1e8;
    if (k % 4 == 1) counters.by_warps["local indexed"] = 1e8;
    if (k % 4 == 2) counters.sectors *= 8;
    if (k % 4 == 3) counters.by_threads["compare and swap"] = 1e7;
  }
  EXPECT_THAT(causes_at(15),
              ElementsAre("gap", "compare and swap", "uncoalesced", "private array"));
  EXPECT_THAT(words(FindingKind::uncoalesced), HasSubstr("and 9 more: up to 29% of the gap"));
}

TEST_F(ExplainCauses, SaysSoWithoutAProfile) {
  result.backends.at("cuda").profile.reset();
  EXPECT_THAT(causes_at(2), ElementsAre("gap without profile"));
}

TEST_F(ExplainCauses, NamesNoCauseFromAProfileThatLostRecords) {
  counts("kokkos").synchronisations = 100;
  counts("cuda").dropped_records = 7;
  EXPECT_THAT(causes_at(2), ElementsAre("gap without profile", "incomplete profile"));
  EXPECT_THAT(words(FindingKind::incomplete_profile), HasSubstr("dropped 7 records of cuda"));
}

TEST(ExplainWords, AFindingFromAFileMayLackAnything) {
  EXPECT_EQ(
      report::sentence({FindingKind::unrecognised, Effect::cause, {}, {}, "from a later version"}),
      "from a later version");
  EXPECT_THAT(report::sentence({FindingKind::tile, Effect::cause}), HasSubstr("{128, 2})"));
  EXPECT_THAT(report::sentence({FindingKind::logic, Effect::cause, {{"output", "{#large}"}}}),
              HasSubstr("'{#large}'"));
}

}  // namespace
}  // namespace parity
