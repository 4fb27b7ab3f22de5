// Programs that fail, scatter, dawdle or run under MPI, and what a user can ask about them.
#include <filesystem>

#include "tests/programs/fixture.hpp"

namespace parity::testing {
namespace {

class Rod : public WholePrograms {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(beside_tests("rod"))) GTEST_SKIP() << "rod needs a host build";
  }
};

TEST_F(Rod, AProgramIsIdenticalToItselfAndLeavesNoFiles) {
  EXPECT_EQ(programs("rod", "rod", "--strict --show-output"), 0);
  EXPECT_EQ(row.verdict, Verdict::identical);
  EXPECT_FALSE(divergence().first);
  EXPECT_THAT(err, HasSubstr("middle: "));
  shell("ls");
  EXPECT_EQ(out, "err\nout\nresult.json\n");
}

TEST_F(Rod, KeptTracesGiveTheSameReport) {
  EXPECT_EQ(programs("rod", "rod reordered wrong", "--out kept"), 1);
  const Site direct = divergence().suspect.value();
  EXPECT_EQ(direct.kernel[1], "advance");
  EXPECT_EQ(divergence().first.value().kernel[1], "conduct");
  EXPECT_THAT(read_file(folder.path("kept/B/output.txt")), HasSubstr("middle: "));
  EXPECT_EQ(compare("diff kept/A kept/B"), 1);
  EXPECT_EQ(divergence().suspect.value().launch, direct.launch);
}

TEST_F(Rod, AFailureComesWithItsLastLinesAndATraceUpToThere) {
  for (const std::string way : {"abort", "backtrace", "kill"}) {
    SCOPED_TRACE(way);
    EXPECT_EQ(programs("rod", "rod reordered " + way), 4);
    ASSERT_NE(row.find(FindingKind::program_failed), nullptr);
    EXPECT_THAT(row.find(FindingKind::program_failed)->names.at("output"), HasSubstr("at step 8"));
    EXPECT_EQ(divergence().first.value().kernel[1], "conduct");
    EXPECT_EQ(suspect(), "nobody");
    ASSERT_NE(row.find(FindingKind::unfinished_trace), nullptr);
    EXPECT_EQ(row.find(FindingKind::unfinished_trace)->figures.at("launches"), 3 + 3 * 8);
  }
}

TEST_F(Rod, AnEarlyExitIsADifference) {
  EXPECT_EQ(programs("rod", "rod quit"), 1);
  EXPECT_NE(row.find(FindingKind::exit_differs), nullptr);
}

TEST_F(Rod, AProgramWithNothingToTraceIsExitFour) {
  EXPECT_EQ(programs("rod", "echo hello"), 4);
  EXPECT_NE(row.find(FindingKind::nothing_traced), nullptr);
  EXPECT_EQ(programs("./absent", "rod"), 4);
  EXPECT_NE(row.find(FindingKind::program_failed), nullptr);
}

TEST_F(Rod, ARunThatTracesNothingKeepsTheEarlierTrace) {
  ASSERT_EQ(shell("parity trace --out a -- rod"), 0);
  EXPECT_EQ(shell("parity trace --out a -- ./absent"), 4);
  EXPECT_THAT(err, HasSubstr("cannot run ./absent"));
  EXPECT_EQ(shell("parity trace --out a -- true"), 4);
  EXPECT_THAT(err, HasSubstr("nothing was traced"));
  EXPECT_EQ(shell("parity diff a a"), 2);
  EXPECT_THAT(err, HasSubstr("from an earlier run"));
  EXPECT_EQ(shell("rm a/*.failed; parity diff a a"), 0) << err;
}

TEST_F(Rod, AnIntegerThatRoundingTipsOverIsNoSuspect) {
  EXPECT_EQ(programs("rod bands", "rod bands nudged"), 1);
  EXPECT_EQ(suspect(), "nobody");
  EXPECT_EQ(divergence().rounding_only, true);
  // The rounding of doubles is too small to explain a wrong integer.
  EXPECT_EQ(programs("rod bands", "rod bands reordered miscounted"), 1);
  EXPECT_EQ(suspect(), "classify");
}

TEST_F(Rod, ScatterIsNotBlamedOnThePort) {
  EXPECT_EQ(programs("rod scatter", "rod scatter"), 1);
  EXPECT_EQ(row.verdict, Verdict::not_repeatable) << out;
  ASSERT_NE(row.find(FindingKind::not_repeatable), nullptr);
  EXPECT_EQ(row.find(FindingKind::not_repeatable)->names.at("program"), "A");
  EXPECT_EQ(row.find(FindingKind::not_repeatable)->names.at("kernel"), "advance");
}

TEST_F(Rod, IgnoresArraysAndTakesCorrections) {
  ASSERT_EQ(shell("parity trace --out a -- rod && parity trace --out b -- rod wrong"), 0);
  EXPECT_EQ(compare("diff a b --ignore heat"), 1);
  EXPECT_EQ(compare("diff a b --ignore heat --ignore flow"), 1);
  EXPECT_EQ(compare("diff a b --ignore heat --ignore flow --ignore-line middle"), 0);
  EXPECT_EQ(compare("diff a b --only source"), 0);
  EXPECT_EQ(compare("diff a b --pair heat= --pair flow= --ignore-line middle"), 0);
  EXPECT_EQ(compare("diff a a --pair heat=source"), 1);
  EXPECT_EQ(shell("parity diff a b --ignore cold"), 2);
  EXPECT_THAT(err, HasSubstr("heat=heat"));
  EXPECT_EQ(shell("parity diff a b --pair heat"), 2);
}

TEST_F(Rod, TheGateJudgesRepeatedRuns) {
  EXPECT_EQ(compare("programs rod 'rod slow' --max-ratio 1.5"), 3);
  EXPECT_GE(row.backends.at("B").samples_ms.size(), 8U);
  EXPECT_THAT(row.programs->kernels.at(0).names[1], ElementsAre("dawdle"));
  EXPECT_EQ(compare("programs rod rod --max-ratio 1000 --strict"), 0);
  EXPECT_EQ(row.gate, Gate::passed);
}

TEST_F(Rod, TheGateOnTracesNeedsTimedRuns) {
  ASSERT_EQ(shell("parity trace --out a -- rod && parity trace --out b -- rod slow"), 0);
  EXPECT_EQ(compare("diff a b --max-ratio 1.5 --strict"), 5);
  ASSERT_EQ(shell("for run in 1 2 3 4 5; do parity trace --times --out a -- rod && "
                  "parity trace --times --out b -- rod slow; done"),
            0);
  EXPECT_EQ(compare("diff a b --max-ratio 1.5"), 3);
}

TEST_F(Rod, LabelsStayText) {
  EXPECT_EQ(programs("rod", "rod markup wrong", "--html page --junit tests --markdown summary"), 1);
  EXPECT_THAT(suspect(), HasSubstr("advance<b>&\""));
  EXPECT_THAT(out, Not(HasSubstr("\x1b")));
  for (const char* name : {"page", "tests"}) {
    EXPECT_THAT(read_file(folder.path(name)), Not(HasSubstr("advance<b>"))) << name;
  }
  shell("sed '/^```/,/^```/d' summary");
  EXPECT_THAT(out, HasSubstr("advance&lt;b&gt;"));
  EXPECT_THAT(out, Not(HasSubstr("advance<b>")));
}

TEST_F(Rod, NamesTheRankWhereItStarts) {
  if (!std::filesystem::exists(beside_tests("mpiexec"))) GTEST_SKIP() << "MPI is not installed";
  const std::string launcher =
      "ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
      "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp mpiexec -n 2 ";
  ASSERT_EQ(shell(launcher + "parity trace --out a -- rod mpi"), 0) << err;
  ASSERT_EQ(shell(launcher + "parity trace --out b -- rod mpi reordered wrong"), 0) << err;
  EXPECT_EQ(compare("diff a b"), 1);
  EXPECT_EQ(row.programs->ranks, 2);
  EXPECT_EQ(suspect(), "advance");
  EXPECT_EQ(divergence().suspect.value().rank, 1);

  EXPECT_EQ(programs(launcher + "rod mpi", launcher + "rod mpi wrong"), 1);
  EXPECT_EQ(divergence().first.value().rank, 1);
  EXPECT_EQ(divergence().first.value().elements.value().count, 62);

  EXPECT_EQ(shell("rm b/rank-1.values; parity diff a b"), 2);
  EXPECT_THAT(err, HasSubstr("2 ranks"));
}

}  // namespace
}  // namespace parity::testing
