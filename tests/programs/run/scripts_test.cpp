// Commands that are scripts, and start the programs themselves.
#include "tests/programs/host_fixture.hpp"

namespace parity::testing {
namespace {

class Scripts : public HostPrograms {
 protected:
  /// The script gives its first argument to one program, and its second to the next.
  void expect_both_compared(const std::string& script) {
    const auto against = [&](const std::string& arguments) {
      return programs(script + " right right", concat(script, ' ', arguments));
    };
    EXPECT_EQ(against("right right"), 0) << out << err;
    EXPECT_EQ(row.programs->coverage.arrays, 4);
    EXPECT_EQ(against("bug=x2 right"), 1) << out << err;
    EXPECT_EQ(confirmed_culprits(), "kernel in solve");
    EXPECT_EQ(against("right bug=coef"), 1) << out << err;
    EXPECT_EQ(confirmed_culprits(), "kernel in diffuse");
  }
};

// These print nothing, so only the arrays can show a mistake.
TEST_F(Scripts, BothProgramsOfAShellScriptAreCompared) {
  folder.write("job.sh", "kinds res $1 >/dev/null\nkinds heat $2 >/dev/null\n");
  expect_both_compared("sh job.sh");
}

TEST_F(Scripts, BothProgramsOfAPythonDriverAreCompared) {
  // Its own path, since a version manager's stand-in can take far longer to start.
  if (shell("python3 -c 'import sys; print(sys.executable, end=\"\")'") != 0)
    GTEST_SKIP() << "python3 is not installed";
  folder.write(
      "job.py",
      "import subprocess, sys\n"
      "for kind, word in zip(['res', 'heat'], sys.argv[1:]):\n"
      "    subprocess.run(['kinds', kind, word], check=True, stdout=subprocess.DEVNULL)\n");
  expect_both_compared(shell_word(out) + " job.py");
}

TEST_F(Scripts, WhatMayBeATimeNeedsASecondRunToBeJudged) {
  folder.write("job.sh", "kinds res; echo \"$1 at a rate of $2 cells/second\"\n");
  ASSERT_EQ(shell("parity trace --out a -- sh job.sh 76 596.7 && "
                  "parity trace --out b -- sh job.sh 76 660.9 && "
                  "parity trace --out wrong -- sh job.sh 77 660.9"),
            0);
  EXPECT_EQ(compare("diff a b"), 5);
  EXPECT_THAT(out, HasSubstr("add trace --again"));
  ASSERT_EQ(shell("parity trace --again --out a -- sh job.sh 76 612.3"), 0);
  EXPECT_EQ(compare("diff a b"), 0) << out;
  EXPECT_EQ(compare("diff a wrong"), 1);
}

TEST_F(Scripts, RoundingDoesNotExcuseAShortNumberBesideATime) {
  folder.write("job.sh", "chaos $2 >/dev/null; echo \"mass $1 0.$(date +%N)\"\n");
  EXPECT_EQ(programs("sh job.sh 1.25", "sh job.sh 1.25 port", "--accept-rounding"), 0) << out;
  EXPECT_EQ(programs("sh job.sh 1.25", "sh job.sh 1.50 port", "--accept-rounding"), 5) << out;
}

TEST_F(Scripts, AScriptThatLeavesOutAProgramDoesNotPass) {
  EXPECT_THAT(programs("kinds res; kinds heat >/dev/null", "kinds res"), ::testing::AnyOf(1, 5));
  EXPECT_NE(row.find(FindingKind::process_counts), nullptr) << out;
}

}  // namespace
}  // namespace parity::testing
