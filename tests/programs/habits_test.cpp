#include <filesystem>

#include "tests/programs/fixture.hpp"

namespace parity::testing {
namespace {

class Habits : public WholePrograms {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(beside_tests("habits"))) GTEST_SKIP() << "needs a host build";
  }

  int against(const std::string& habit, const std::string& version,
              const std::string& options = "") {
    return programs(concat("habits ", habit, " original"), concat("habits ", habit, ' ', version),
                    "--tolerance 1e-10 " + options);
  }

  void expect_blame(const std::string& habit, const std::string& kernel) {
    EXPECT_EQ(against(habit, "port"), 0);
    EXPECT_EQ(suspect(), "nobody");
    EXPECT_EQ(against(habit, "wrong"), 1);
    EXPECT_EQ(suspect(), kernel);
  }
};

TEST_F(Habits, ABufferWithTwoUsesIsComparedWithAnArrayForEach) {
  expect_blame("reuse", "carry");
  EXPECT_THAT(out, HasSubstr("carry (fluxes in A)"));
  EXPECT_THAT(divergence().suspect.value().array, ElementsAre("carried", "conducted"));
}

TEST_F(Habits, AddressesAreNoResults) {
  EXPECT_EQ(against("addresses", "port"), 0);
  EXPECT_EQ(programs("habits addresses port", "habits addresses port"), 0);
}

TEST_F(Habits, SeedsAreNotTakenForAddresses) { expect_blame("seeds", "draw"); }

TEST_F(Habits, AHaloKernelIsNotBlamedForWhatReachesItsLastFace) { expect_blame("faces", "relax"); }

TEST_F(Habits, HarmlessMarginsAndPassingDifferencesAreNoOrigin) {
  expect_blame("margins", "ignite");
}

TEST_F(Habits, ForcesThatStartAsRoundingHideNoMistake) { expect_blame("lattice", "pull"); }

TEST_F(Habits, AFreedArrayExcusesNothing) { expect_blame("freed", "ignite"); }

TEST_F(Habits, ManyIdleLaunchesDoNotShiftTheSteps) { expect_blame("regions", "relax"); }

TEST_F(Habits, AReductionThatStaysAtZeroIsNotExcusedByWhatIsPrinted) {
  EXPECT_EQ(against("peak", "port"), 0);
  EXPECT_EQ(against("peak", "wrong"), 5);
  EXPECT_THAT(out, HasSubstr("the reduction peak was not seen"));
  EXPECT_EQ(programs("habits peak wrong", "habits peak original", "--tolerance 1e-10"), 5);
}

TEST_F(Habits, ThePortsTemporariesAreNamedAmongTheCulpritsInputs) {
  EXPECT_EQ(against("temporaries", "wrong"), 1);
  EXPECT_EQ(suspect(), "radiate");
  EXPECT_THAT(divergence().suspect.value().other_inputs, ElementsAre("lost"));
}

}  // namespace
}  // namespace parity::testing
