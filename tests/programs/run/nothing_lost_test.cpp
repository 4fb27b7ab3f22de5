// What goes wrong around a comparison must lose no file, pass no port and leave nothing running.
#include <csignal>

#include "tests/programs/host_fixture.hpp"

namespace parity::testing {
namespace {

class NothingLost : public HostPrograms {
 protected:
  std::string text_of(const std::string& name) const { return read_file(folder.path(name)); }

  /// Sends the signal once B hangs, and gives Parity's exit code.
  int interrupt(const std::string& signal, const std::string& way_to_hang,
                const std::string& options = "") {
    // In the foreground, since a shell's background jobs ignore SIGINT.
    folder.write("interrupted.sh",
                 concat("(while kill -0 $$ && [ ! -s hanging ]; do sleep 0.05; done; kill -",
                        signal, " $$) &\nexec parity programs 'kinds heat' 'kinds heat end=",
                        way_to_hang, "; true' ", options));
    return shell("rm -f hanging; mkdir -p scratch; TMPDIR=$PWD/scratch sh interrupted.sh");
  }

  /// One that has ended may linger as a zombie, where nothing adopts orphans.
  void expect_nothing_left() {
    const std::string process = concat(std::stoi(text_of("hanging")));
    const std::string runs = concat("grep -qs '^State:.[^ZX]' /proc/", process, "/status");
    if (shell(concat("for try in $(seq 100); do ", runs, " || exit 0; sleep 0.1; done; exit 1")) !=
        0) {
      ADD_FAILURE() << "the program still runs";
      kill(std::stoi(process), SIGKILL);
    }
    EXPECT_TRUE(std::filesystem::is_empty(folder.path("scratch")));
  }
};

// A limit on the size of files fails a write as a full disk does, and needs no privileges.
TEST_F(NothingLost, AFullDiskKeepsTheEarlierTraceAndDiffRefusesIt) {
  ASSERT_EQ(shell("parity trace --out a -- kinds heat && parity trace --out b -- kinds heat"), 0);
  const std::string earlier = text_of("b/rank-0.values");
  EXPECT_NE(shell("ulimit -f 16; parity trace --out b -- kinds heat bug=coef"), 0);
  EXPECT_THAT(err, HasSubstr("File too large"));
  EXPECT_TRUE(text_of("b/rank-0.values") == earlier);
  EXPECT_EQ(shell("parity diff a b"), 2) << out;

  ASSERT_EQ(shell("parity trace --out b -- kinds heat"), 0);
  EXPECT_EQ(shell("parity diff a b"), 0) << err;
}

TEST_F(NothingLost, AFullDiskPassesNoPort) {
  EXPECT_THAT(shell("ulimit -f 16; parity programs 'kinds heat' 'kinds heat'"),
              ::testing::AnyOf(2, 4));
  EXPECT_THAT(out + err, HasSubstr("File too large"));
}

TEST_F(NothingLost, ATraceThatFailsKeepsTheEarlierOneAndDiffRefusesIt) {
  ASSERT_EQ(shell("parity trace --out a -- kinds heat && parity trace --out b -- kinds heat"), 0);
  const std::string earlier = text_of("b/rank-0.values");
  EXPECT_EQ(shell("parity trace --out b -- kinds misspelt"), 4);
  EXPECT_TRUE(text_of("b/rank-0.values") == earlier);
  EXPECT_EQ(shell("parity diff a b"), 2) << out;
  EXPECT_EQ(shell("parity diff b a"), 2) << out;
}

TEST_F(NothingLost, ADumpThatCannotBeWrittenIsNotReportedAsWritten) {
  EXPECT_NE(shell("mkdir -p dump/B-after.npy/occupied; "
                  "parity programs --max-seconds 0 'kinds heat' 'kinds heat bug=coef' --dump dump"),
            0);
  EXPECT_THAT(out + err, HasSubstr("cannot write dump/B-after.npy"));
}

TEST_F(NothingLost, EveryRunGetsTheStandardInputAndIsCounted) {
  folder.write("deck", "7\n");
  const std::string a = concat("kinds heat stdin append=", folder.path("A.runs"));
  const std::string b = concat("kinds heat stdin bug=coef append=", folder.path("B.runs"));
  // A file can be read again, and a pipe cannot.
  for (const std::string feed : {"<deck", "cat deck |"}) {
    SCOPED_TRACE(feed);
    EXPECT_EQ(shell(concat("rm -f ?.runs; ", feed, " parity programs --max-seconds 0 ",
                           shell_word(a), ' ', shell_word(b), " --json result.json")),
              1);
    row = read_record(folder.path("result.json")).results.at(0);
    EXPECT_EQ(confirmed_culprits(), "kernel in diffuse");
    for (const int side : {0, 1}) {
      const std::int64_t runs = row.programs->runs[side];
      std::string a_line_for_each;
      for (std::int64_t run = 0; run < runs; ++run) a_line_for_each += "7\n";
      EXPECT_EQ(text_of(side == 0 ? "A.runs" : "B.runs"), a_line_for_each);
      EXPECT_THAT(out, HasSubstr(concat(runs, " runs): ", side == 0 ? a : b)));
    }
  }
}

TEST_F(NothingLost, ARightPortRunsTwice) {
  EXPECT_EQ(programs("kinds heat append=A.runs", "kinds heat append=B.runs"), 0);
  EXPECT_THAT(row.programs->runs, ElementsAre(2, 2));
  EXPECT_EQ(text_of("A.runs") + text_of("B.runs"), "5\n5\n5\n5\n");
}

TEST_F(NothingLost, FilesOfAnEarlierRunAreNamedAsACauseOfChange) {
  const std::string restarts = "echo >>restart; kinds heat steps=$(wc -l <restart)";
  EXPECT_EQ(programs("kinds heat steps=1", restarts), 1);
  ASSERT_NE(row.find(FindingKind::not_repeatable), nullptr);
  EXPECT_EQ(row.find(FindingKind::not_repeatable)->names.at("program"), "B");
  EXPECT_THAT(out, HasSubstr("earlier run"));
}

TEST_F(NothingLost, ASignalLeavesNothingRunningAndNoScratchFolder) {
  for (const std::string signal : {"HUP", "INT", "TERM"}) {
    SCOPED_TRACE(signal);
    EXPECT_NE(interrupt(signal, "hang"), 0);
    expect_nothing_left();
  }
}

TEST_F(NothingLost, AProgramThatIgnoresSignalsIsStoppedToo) {
  EXPECT_NE(interrupt("HUP", "deaf"), 0);
  expect_nothing_left();
}

TEST_F(NothingLost, AnInterruptLeavesNoGreenTestReportAndKeepsTheEarlierResult) {
  const std::string files = "--junit tests.xml --json result.json";
  ASSERT_EQ(shell("parity programs --max-seconds 0 'kinds heat' 'kinds heat' " + files), 0);
  const auto is_red = ::testing::ContainsRegex("<(error|failure)");
  EXPECT_THAT(text_of("tests.xml"), Not(is_red));
  const std::string earlier = text_of("result.json");
  EXPECT_NE(interrupt("TERM", "hang", files), 0);
  EXPECT_THAT(text_of("tests.xml"), is_red);
  EXPECT_EQ(text_of("result.json"), earlier);
}

TEST_F(NothingLost, AResultFileCannotOverwriteAProgram) {
  std::filesystem::copy_file(beside_tests("kinds"), folder.path("port"));
  folder.write("job.sh", "./port heat\n");
  for (const std::string command : {"'./port heat' --json port", "'./port heat' --html ./port",
                                    "'sh job.sh' --json job.sh", "'sh job.sh' --json port"}) {
    EXPECT_EQ(shell("parity programs --max-seconds 0 'kinds heat' " + command), 2) << command;
  }
  EXPECT_TRUE(text_of("port") == read_file(beside_tests("kinds")));
  EXPECT_EQ(text_of("job.sh"), "./port heat\n");
}

}  // namespace
}  // namespace parity::testing
