#include <gtest/gtest.h>

#include "core/model/kernel_name.hpp"

namespace parity {
namespace {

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

TEST(TracedNames, AReductionWithNoLabelIsNamedByItsFunctorAndTag) {
  const std::string wrapper = "CombinedFunctorReducer<app::Sum<1, 2>, Analysis<P, int>::R, void>";
  EXPECT_EQ(traced_kernel_name(wrapper, ""), "app::Sum<1, 2>");
  EXPECT_EQ(traced_kernel_name(wrapper + "/app::Tag<0>", ""), "app::Sum<1, 2>/app::Tag<0>");
}

}  // namespace
}  // namespace parity
