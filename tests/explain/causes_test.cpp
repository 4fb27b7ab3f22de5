#include <gmock/gmock.h>

#include "analyse/causes.hpp"
#include "model/kernel_name.hpp"

namespace parity {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Two sides with the same 1 ms kernel, until a test says otherwise.
class ExplainCauses : public ::testing::Test {
 protected:
  ExplainCauses() {
    BackendResult side;
    side.median_ms = 1;
    side.timer = "events";
    side.profile = Profile{{{"scale", 1, {64, 1, 1}, {256, 1, 1}, 32, 0, 0, 1.0, 1.0}}, 1};
    result.backends = {{"cuda", side}, {"kokkos", side}};
    kernel("kokkos").name = "Scale";
    kernel("kokkos").block = {1, 256, 1};
  }

  Profile& counts(const std::string& side) { return *result.backends.at(side).profile; }
  KernelProfile& kernel(const std::string& side) { return counts(side).kernels.front(); }

  std::vector<std::string> causes_at(double ratio, double spread = 0.005) {
    result.backends.at("kokkos").median_ms = ratio;
    result.ratio = Interval{ratio, ratio - spread, ratio + spread};
    return find_causes(result);
  }

  Result result;
};

TEST_F(ExplainCauses, NothingWithoutARatio) { EXPECT_THAT(find_causes(result), IsEmpty()); }

TEST_F(ExplainCauses, SmallOrNoisyGapsBlameNothing) {
  kernel("kokkos").local_bytes = 64;
  EXPECT_THAT(causes_at(1.02), ElementsAre(HasSubstr("within 3%")));
  EXPECT_THAT(causes_at(1.1, 0.2), ElementsAre(HasSubstr("may be noise")));
}

TEST_F(ExplainCauses, NamesASpill) {
  kernel("kokkos").local_bytes = 64;
  kernel("kokkos").device_ms = 1.5;
  EXPECT_THAT(causes_at(1.5), ElementsAre(HasSubstr("kokkos takes 50% (500.0 us) longer than cuda"),
                                          HasSubstr("Spills: Scale keeps 64 bytes")));
}

TEST_F(ExplainCauses, NamesWhatLowersOccupancy) {
  kernel("kokkos").occupancy = 0.375;
  kernel("kokkos").registers = 72;
  kernel("kokkos").device_ms = 1.1;
  EXPECT_THAT(causes_at(1.1).at(1), HasSubstr("38% against 100%, with 72 registers against 32."));
}

TEST_F(ExplainCauses, BlamesCudaWhenItIsSlower) {
  kernel("cuda").grid = {8, 1, 1};
  kernel("kokkos").device_ms = 0.5;
  kernel("kokkos").local_bytes = 64;
  EXPECT_THAT(causes_at(0.5), ElementsAre(HasSubstr("cuda takes 100%"),
                                          HasSubstr("Launch shape: scale runs as 8 blocks")));
}

TEST_F(ExplainCauses, NamesHostWorkAndNotAHarmlessSpill) {
  kernel("kokkos").local_bytes = 8;
  counts("kokkos").synchronisations = 2;
  counts("kokkos").allocations = 1;
  counts("kokkos").copies = 3;
  counts("kokkos").launches = 4;
  EXPECT_THAT(causes_at(1.2),
              ElementsAre(HasSubstr("20%"), "More synchronisations: 2 against 0.",
                          "More allocations: 1 against 0.", "More copies and memsets: 3 against 0.",
                          "More kernel launches: 4 against 1."));
}

TEST_F(ExplainCauses, DispatchCountsOnlyUnderTheWallClock) {
  result.backends.at("kokkos").dispatch_ms = 0.2;
  EXPECT_THAT(causes_at(1.2).at(1), HasSubstr("outside the kernels"));
  result.backends.at("kokkos").timer = "wall clock";
  EXPECT_THAT(causes_at(1.2).at(1), HasSubstr("Slower dispatch"));
}

TEST_F(ExplainCauses, SaysSoWhenNothingCanAccountForTheGap) {
  kernel("kokkos").registers = 40;
  kernel("kokkos").device_ms = 2;
  counts("kokkos").synchronisations = 1;
  EXPECT_THAT(causes_at(2),
              ElementsAre(HasSubstr("2.00 ms against 1.00 ms"),
                          AllOf(HasSubstr("No recorded"), HasSubstr("inside Scale"))));
}

TEST_F(ExplainCauses, PairsTheLongestKernelsWhenTheSidesHaveDifferentOnes) {
  kernel("kokkos").local_bytes = 16;
  kernel("kokkos").device_ms = 2;
  std::vector<KernelProfile>& kernels = counts("kokkos").kernels;
  kernels.insert(kernels.begin(), {"Fill", 1, {1}, {32}, 8, 0, 0, 0.5, 0.001});
  EXPECT_THAT(causes_at(2), ElementsAre(HasSubstr("100%"), HasSubstr("Spills: Scale")));
}

TEST_F(ExplainCauses, SaysSoWithoutAProfile) {
  result.backends.at("cuda").profile.reset();
  EXPECT_THAT(causes_at(2), ElementsAre(HasSubstr("Without a profile")));
}

TEST(ExplainNames, CudaKernelsLoseScopesAndParameters) {
  EXPECT_EQ(readable_kernel_name("_Z5saxpyifPfS_"), "saxpy");
  EXPECT_EQ(readable_kernel_name("_ZN3app12_GLOBAL__N_14blurIfLi4EEEvPKT_"), "blur<float, 4>");
  EXPECT_EQ(readable_kernel_name("f"), "f");
  EXPECT_EQ(readable_kernel_name("_Zbroken"), "_Zbroken");
}

TEST(ExplainNames, KokkosKernelsAreNamedByTheirFunctor) {
  EXPECT_EQ(readable_kernel_name(
                "_ZN6Kokkos4Impl33cuda_parallel_launch_local_memoryINS0_"
                "11ParallelForIN3app4BlurIfNS_4CudaEEENS_11RangePolicyIJS5_EEES5_EEEEvT_"),
            "Blur<float, Cuda>");
  EXPECT_EQ(readable_kernel_name(
                "void Kokkos::Impl::cuda_parallel_launch_constant_memory<Kokkos::Impl::"
                "ParallelReduce<Kokkos::Impl::CombinedFunctorReducer<app::Solver<a::B<int> >::"
                "dot(int, double*)::{lambda(int, double&)#2}, R, void>, P, Kokkos::Cuda> >()"),
            "dot::{lambda#2}");
}

}  // namespace
}  // namespace parity
