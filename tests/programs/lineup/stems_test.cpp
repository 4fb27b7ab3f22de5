#include "programs/lineup/stems.hpp"

#include <gmock/gmock.h>

namespace parity::programs {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> stems_of_port(const Both<std::vector<std::string>>& names) {
  Both<trace::Trace> traces;
  for (const int side : {0, 1}) {
    for (const std::string& name : names[side]) traces[side].kernels.emplace_back().name = name;
  }
  return kernel_stems({&traces.front(), &traces.back()})[1];
}

TEST(KernelStems, APortThatCountsFromOneGetsTheNumbersOfTheOriginal) {
  EXPECT_THAT(stems_of_port({{{"jacobi_kernel0<true>", "jacobi_kernel0<false>", "jacobi_kernel1"},
                              {"Jacobi2", "Jacobi1#1"}}}),
              ElementsAre("jacobi1", "jacobi0"));
}

TEST(KernelStems, NumbersStayWhereAKernelIsMissing) {
  EXPECT_THAT(stems_of_port({{{"sweep1", "sweep2", "sweep3"}, {"sweep2", "sweep3"}}}),
              ElementsAre("sweep2", "sweep3"));
}

}  // namespace
}  // namespace parity::programs
