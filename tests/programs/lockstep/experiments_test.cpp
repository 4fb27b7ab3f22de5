// Lockstep as a user meets it, on programs that magnify rounding.
#include "parity/npy.hpp"
#include "tests/programs/host_fixture.hpp"

namespace parity::testing {
namespace {

class Lockstep : public HostPrograms {
 protected:
  int gate(const std::string& program, const std::string& port, const std::string& options = "") {
    return programs(program, concat(program, " port ", port), "--accept-rounding " + options);
  }

  /// The port takes these arguments only when it runs in lockstep.
  int gate_with_trouble(const std::string& trouble, const std::string& options = "") {
    return gate("chaos", concat("${PARITY_TRACE_LOCKSTEP:+", trouble, '}'), options);
  }

  void expect_no_answer() const {
    EXPECT_EQ(divergence().rounding_only, std::nullopt);
    EXPECT_EQ(confirmed_culprits(), "");
    ASSERT_NE(row.find(FindingKind::lockstep_failed), nullptr) << out;
    EXPECT_EQ(row.find(FindingKind::lockstep_failed)->names.at("program"), "B");
  }

  std::vector<double> dumped(const std::string& name) const {
    return read_npy(folder.path("dump/" + name + ".npy")).to_vector<double>();
  }
};

TEST_F(Lockstep, AChaoticPortDiffersByRoundingAloneHoweverFarApartItEnds) {
  EXPECT_EQ(programs("chaos", "chaos port", "--tolerance 0.1"), 1) << out;
  EXPECT_EQ(divergence().rounding_only, true);

  EXPECT_EQ(gate("chaos", ""), 0) << out;
  EXPECT_THAT(out, HasSubstr("differ by rounding alone"));
  EXPECT_THAT(divergence().culprits, ::testing::IsEmpty());
  ASSERT_FALSE(divergence().own_errors.empty());
  for (const OwnError& error : divergence().own_errors) {
    EXPECT_LT(error.distance, 1e-14) << error.kernel;
    EXPECT_LE(error.distance, error.rounding) << error.kernel;
  }
}

TEST_F(Lockstep, ConfirmsAMistakeThatComesLongAfterChaosHasSetIn) {
  EXPECT_EQ(gate("chaos", "edge"), 1) << out;
  EXPECT_EQ(divergence().rounding_only, false);
  ASSERT_EQ(confirmed_culprits(), "kernel in mix");
  const Site& culprit = divergence().suspect.value();
  constexpr int launches_of_set_up = 3;
  EXPECT_EQ(culprit.launch[1], launches_of_set_up + 2 * 140 + 1);
  EXPECT_EQ(culprit.array[1], "density");
  EXPECT_THAT(culprit.elements.value().first_index, ElementsAre(20));
}

TEST_F(Lockstep, DoesNotBlameTheKernelThatOnlyStoresElsewhere) {
  EXPECT_EQ(programs("lookalikes shifted", "lookalikes shifted port faces bug=rate"), 1) << out;
  EXPECT_EQ(suspect(), "update");
  EXPECT_THAT(confirmed_culprits(), Not(HasSubstr("flow")));
}

TEST_F(Lockstep, DoesNotBlameASumOnTheKernelBeforeIt) {
  EXPECT_EQ(programs("lookalikes sums", "lookalikes sums helper bug=error"), 1) << out;
  EXPECT_THAT(out, HasSubstr("the value of finish"));
  EXPECT_NE(suspect(), "advance");
}

TEST_F(Lockstep, ASumThatCancelsIsHeldToItsTerms) {
  const std::string original = "lookalikes balance helper";
  EXPECT_EQ(programs(original, "lookalikes balance", "--accept-rounding"), 0) << out;
  EXPECT_NE(programs(original, "lookalikes balance bug=leak", "--accept-rounding"), 0) << out;
  EXPECT_EQ(suspect(), "net");
}

TEST_F(Lockstep, ASecondSweepInEveryStepIsNoStepTooMany) {
  EXPECT_THAT(programs("lookalikes sweeps", "lookalikes sweeps port", "--accept-rounding"),
              ::testing::AnyOf(0, 5))
      << out;
  EXPECT_EQ(confirmed_culprits(), "");
}

TEST_F(Lockstep, AnArrayThatServesForTwoInTurnIsNoMistake) {
  EXPECT_THAT(programs("lookalikes sweeps", "lookalikes sweeps port reuse", "--accept-rounding"),
              ::testing::AnyOf(0, 5))
      << out;
  EXPECT_EQ(confirmed_culprits(), "");
}

TEST_F(Lockstep, RefusesAFreeOrderForAKernelThatIsNotThere) {
  EXPECT_EQ(shell("parity programs particles particles --any-order enlst"), 2) << out;
  EXPECT_THAT(err, HasSubstr("enlist"));
}

TEST_F(Lockstep, ConfirmsTwoMistakesInOneRun) {
  EXPECT_EQ(gate("chaos", "rate edge"), 1) << out;
  EXPECT_EQ(confirmed_culprits(), "kernel in grow, kernel in mix");
}

TEST_F(Lockstep, AFloatLiteralIsNeverRounding) {
  EXPECT_THAT(gate("chaos", "literal"), ::testing::AnyOf(1, 5)) << out;
  EXPECT_EQ(suspect(), "grow");
}

TEST_F(Lockstep, AKrylovSolverDiffersByRoundingAlone) {
  EXPECT_EQ(gate("krylov", ""), 0) << out;
  EXPECT_EQ(divergence().rounding_only, true);
}

TEST_F(Lockstep, ConfirmsMistakesInAKrylovSolver) {
  for (const auto& [mistake, culprit] :
       {std::pair("bug=stencil", "kernel in apply"), std::pair("bug=dot", "reduction in curvature"),
        std::pair("bug=float", "kernel in turn")}) {
    EXPECT_EQ(gate("krylov", mistake), 1) << out;
    EXPECT_EQ(confirmed_culprits(), culprit);
  }
}

TEST_F(Lockstep, GoesRankByRankUnderMpirun) {
  if (!std::filesystem::exists(beside_tests("mpiexec"))) GTEST_SKIP() << "MPI is not installed";
  const std::string ring =
      "ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "
      "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp mpiexec -n 2 chaos mpi";
  EXPECT_EQ(gate(ring, ""), 0) << out;
  EXPECT_EQ(row.programs->ranks, 2);
  EXPECT_EQ(divergence().rounding_only, true);

  EXPECT_EQ(gate(ring, "edge"), 1) << out;
  ASSERT_EQ(confirmed_culprits(), "kernel in mix");
  EXPECT_EQ(divergence().suspect.value().rank, 1);
}

TEST_F(Lockstep, DumpsTheCulpritsOutputAndItsIdenticalInputs) {
  ASSERT_EQ(gate("chaos", "edge", "--dump dump"), 1) << out;
  EXPECT_EQ(dumped("A-before"), dumped("B-before"));
  const std::vector<double> grown = dumped("A-input-grown");
  EXPECT_EQ(dumped("B-input-grown"), grown);

  // The files are enough to do the kernel's work again.
  const std::vector<double> right = dumped("A-after");
  const std::vector<double> wrong = dumped("B-after");
  ASSERT_EQ(right.size() + 1, grown.size());
  for (std::size_t i = 0; i < right.size(); ++i) {
    EXPECT_NEAR(right[i], 0.95 * grown[i + 1] + 0.05 * grown[i], 1e-15) << i;
    EXPECT_NEAR(wrong.at(i), i == 20 ? grown[i + 1] : right[i], 1e-15) << i;
  }
}

TEST_F(Lockstep, CannotTellIfASideDies) {
  EXPECT_EQ(gate_with_trouble("end=abort"), 5) << out;
  expect_no_answer();
  EXPECT_THAT(out, HasSubstr("stopping halfway"));
}

TEST_F(Lockstep, CannotTellIfASideEndsHalfwayWithoutAnError) {
  EXPECT_EQ(gate_with_trouble("end=exit"), 5) << out;
  expect_no_answer();
}

TEST_F(Lockstep, CannotTellIfASideHangs) {
  EXPECT_EQ(gate_with_trouble("end=hang", "--timeout 5"), 5) << out;
  expect_no_answer();
  EXPECT_THAT(out, HasSubstr("B hung"));
}

TEST_F(Lockstep, WhatNoRepairSettlesIsNoRoundingIfADisturbanceDoesFarLess) {
  const std::string port = "rate early ${PARITY_TRACE_LOCKSTEP:+end=abort}";
  EXPECT_EQ(gate("chaos calm", port), 1) << out;
  EXPECT_NE(row.find(FindingKind::beyond_disturbed), nullptr);
  EXPECT_EQ(suspect(), "grow");
  EXPECT_EQ(confirmed_culprits(), "");

  EXPECT_EQ(gate("chaos", port), 5) << out;
}

TEST_F(Lockstep, TheResultsStillDifferIfASideDiesAndRoundingIsNotAccepted) {
  EXPECT_EQ(programs("chaos", "chaos port ${PARITY_TRACE_LOCKSTEP:+end=abort}"), 1) << out;
  expect_no_answer();
}

}  // namespace
}  // namespace parity::testing
