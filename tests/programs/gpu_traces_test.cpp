// Traces of examples/two_programs from a GPU, at --cells 40 --steps 16, so that the analysis of
// CUDA programs is tested without one. Each folder was made by `parity trace`.
#include "tests/programs/fixture.hpp"
#include "tests/programs/trace/trace_bytes.hpp"

namespace parity::testing {
namespace {

class GpuTraces : public WholePrograms {
 protected:
  int against(const std::string& port, const std::string& options = "") {
    return compare(concat("diff ", shell_word(beside_tests("gpu_traces/original")), ' ',
                          shell_word(beside_tests("gpu_traces/" + port)), ' ', options));
  }
};

TEST_F(GpuTraces, PairsUnnamedArraysAndFindsOnlyRounding) {
  // Format 1 holds no values to apply a tolerance to.
  EXPECT_EQ(against("port", "--tolerance 1e-12"), 5);
  EXPECT_NE(row.find(FindingKind::old_trace), nullptr);
  EXPECT_THAT(row.programs->kinds, ElementsAre("CUDA", "Kokkos on CUDA"));
  EXPECT_THAT(divergence().first.value().kernel, ElementsAre("diffuse", "conduct"));
  EXPECT_EQ(suspect(), "nobody");
  std::vector<std::string> pairs;
  for (const ArrayHistory& array : row.programs->arrays) pairs.push_back(join(array.names, "="));
  EXPECT_THAT(pairs, ElementsAre("array#1=temperature", "array#2=conducted", "array#3=reactant",
                                 "array#4=", "=burnt"));
}

TEST_F(GpuTraces, AProcessThatOnlyStartsKokkosAndRunsItselfAnewIsPassedOver) {
  const auto after_a_start_with = [&](const std::string& symbol) {
    trace::TraceBytes start;
    start.add(trace::KernelRecord{trace::Action::gpu_kernel, 0, 0}, symbol);
    start.add(trace::StepRecord{0});
    EXPECT_EQ(
        shell(concat("mkdir -p b && cp ", shell_word(beside_tests("gpu_traces/wall/rank-0.values")),
                     " b/rank-0.values.process-2")),
        0);
    folder.write("b/rank-0.values", start.unfinished());
    return compare(concat("diff ", shell_word(beside_tests("gpu_traces/original")), " b"));
  };
  EXPECT_EQ(after_a_start_with("_ZN6Kokkos4Impl22query_cuda_kernel_archEPi"), 1) << out;
  EXPECT_THAT(suspect(), HasSubstr("insulate"));
  EXPECT_EQ(after_a_start_with("_Z5solvePd"), 4) << out;
}

TEST_F(GpuTraces, TheSuspectIsTheKernelWithTheMistake) {
  for (const auto& [mistake, kernel] : flame_mistakes()) {
    SCOPED_TRACE(mistake);
    EXPECT_EQ(against(mistake, "--tolerance 1e-12"), 1);
    // Between two layouts only the elements show a move, and traces have none. The report says so.
    if (mistake == "swap") {
      EXPECT_NE(row.find(FindingKind::old_trace), nullptr);
    } else {
      EXPECT_THAT(suspect(), HasSubstr(kernel));
    }
  }
}

}  // namespace
}  // namespace parity::testing
