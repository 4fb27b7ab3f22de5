// The parity program, run as a user runs it.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>

#include "pairs/device/gpu.hpp"
#include "parity/npy.hpp"
#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

bool is_kokkos_3() { return catalogue().backend("kokkos").version().front() == '3'; }

class Program : public ::testing::Test {
 protected:
  /// Runs in the test's folder, after the shell commands in `before`. Gives the exit code.
  int parity(const std::string& arguments, const std::string& before = "") {
    const int status =
        // NOLINTNEXTLINE(bugprone-command-processor): the program is run as from a user's shell.
        std::system(concat("cd ", shell_word(folder.path()), " && (", before,
                           shell_word(beside_tests("parity")), ' ', arguments, ") >out 2>err")
                        .c_str());
    out = read_file(folder.path("out"));
    err = read_file(folder.path("err"));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  TemporaryFolder folder;
  std::string out;
  std::string err;
};

/// For commands that run kernels, which a CUDA build cannot do without a GPU.
class RunningProgram : public Program {
 protected:
  void SetUp() override {
    if (const auto reason = why_unavailable(catalogue().backend("kokkos")))
      skip_without_gpu(*reason);
  }
};

TEST_F(Program, ListsAndHelpsWithoutAGpu) {
  EXPECT_EQ(parity("list", "CUDA_VISIBLE_DEVICES= "), 0);
  EXPECT_THAT(out, HasSubstr("tile=auto"));
  EXPECT_THAT(out, HasSubstr("unavailable: "));
  EXPECT_EQ(parity("list --json", "CUDA_VISIBLE_DEVICES= "), 0);
  EXPECT_THAT(out, HasSubstr("\"available\": false"));
  EXPECT_EQ(parity("--help", "CUDA_VISIBLE_DEVICES= "), 0);
  EXPECT_THAT(out, HasSubstr("compare"));
}

TEST_F(Program, ABackEndThatCannotRunIsExitFour) {
  EXPECT_EQ(parity("check stencil --backend cuda --junit r.xml", "CUDA_VISIBLE_DEVICES= "), 4);
  EXPECT_THAT(read_file(folder.path("r.xml")), HasSubstr("<error "));
  EXPECT_THAT(err, HasSubstr("cuda cannot run here"));
}

TEST_F(Program, BadUsageIsExitTwoAndNamesTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"", "subcommand"},
      {"compile", "unknown command 'compile'"},
      {"check stencl", "the known ones are particles"},
      {"check stencil/f16", "stencil has f32"},
      {"check stencil --set m=1", "tile"},
      {"check stencil --set n", "KEY=VALUE"},
      {"check stencil --set n=-1", "n must be a whole number"},
      {"check stencil --sweep n=1,x", "n=x"},
      {"check stencil --variant fast", "direct, tuned"},
      {"check stencil --backend hip", "unknown back end"},
      {"check stencil --seed -1", "--seed must be"},
      {"check --input x.csv", "one scenario"},
      {"compare stencil --max-ratio nan", "--max-ratio must be"},
      {"compare stencil --json missing/r.json", "cannot write missing/r.json"},
      {"report missing.json", "missing.json"}};
  for (const auto& [arguments, cause] : mistakes) {
    EXPECT_EQ(parity(arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(cause)) << arguments;
  }
}

TEST_F(Program, TheGateDoesNotPassOnASharedGpu) {
  if (const auto reason = start_backend("cuda")) return skip_without_gpu(*reason);
  const auto compare = [&] {
    EXPECT_EQ(parity("compare stencil --size small --variant tuned --backend cuda --backend kokkos "
                     "--max-seconds 0.1 --max-ratio 100"),
              0);
  };
  compare();
  EXPECT_THAT(out, HasSubstr("1 passed, 0 inconclusive"));
  EXPECT_THAT(out, Not(HasSubstr("another process")));

  // The kernel that holds this process's stream competes with the program for the device.
  constexpr double patience_ms = 60'000;
  ASSERT_TRUE(gpu().time_with_events(compare, patience_ms));
  EXPECT_THAT(out, HasSubstr("0 passed, 1 inconclusive"));
  EXPECT_THAT(out, HasSubstr("another process was using the GPU"));
  EXPECT_THAT(out, Not(HasSubstr("another stream")));
}

TEST_F(RunningProgram, RefusesWhatCannotFit) {
  EXPECT_EQ(parity("check stencil --set n=270000000000"), 2);
  EXPECT_THAT(err, HasSubstr("needs"));
  EXPECT_THAT(err, HasSubstr("memory"));
}

TEST_F(RunningProgram, RefusesWhatCannotFitUnderAnAddressSpaceLimit) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan reserves more address space than this limit";
#endif
  if (catalogue().backend("kokkos").needs_gpu()) {
    GTEST_SKIP() << "CUDA reserves more address space than this limit";
  }
  ASSERT_EQ(parity("check stencil --set n=1", "export OMP_NUM_THREADS=2; ulimit -v 2000000; "), 0)
      << err;
  EXPECT_EQ(
      parity("check stencil --set n=300000000", "export OMP_NUM_THREADS=2; ulimit -v 2000000; "),
      2);
  EXPECT_THAT(err, HasSubstr("of host memory"));
}

TEST_F(RunningProgram, RunWritesArraysThatServeAsInput) {
  folder.write("x.csv", "x\n0\n0\n16\n0\n0\n");
  ASSERT_EQ(parity("run stencil --input x.csv --set precision=f64 --out first"), 0) << err;
  EXPECT_THAT(read_npy(folder.path("first/y.npy")).to_vector<double>(), ElementsAre(1, 4, 6, 4, 1));
  ASSERT_EQ(parity("run stencil --input first/inputs --variant direct --out second"), 0) << err;
  EXPECT_EQ(parity("diff first second"), 0) << out;
  EXPECT_EQ(parity("check stencil --input first/inputs --set n=6"), 2);
  EXPECT_THAT(err, HasSubstr("the input has n=5"));
}

TEST_F(RunningProgram, CompareWritesEveryFormatAndPassesArgumentsToKokkos) {
  const int exit =
      parity(concat("compare stencil --set n=1000 --max-seconds 0.01 --json r.json --junit r.xml "
                    "--csv r.csv --markdown r.md --html r.html --benchmark-json b.json ",
                    is_kokkos_3() ? "--kokkos-threads=1" : "--kokkos-num-threads=1"));
  ASSERT_EQ(exit, 0) << err;
  const Record record = read_record(folder.path("r.json"));
  EXPECT_EQ(record.environment.host_threads, 1);
  EXPECT_EQ(record.environment.commit, catalogue().commit);
  EXPECT_GT(record.results.at(1).backends.at("kokkos").median_ms, 0);
  for (const char* file : {"r.xml", "r.csv", "r.md", "r.html", "b.json"}) {
    EXPECT_THAT(read_file(folder.path(file)), HasSubstr("stencil")) << file;
  }
  EXPECT_EQ(parity("diff r.json r.json --max-ratio 1.02"), 0) << out;
}

TEST_F(RunningProgram, KokkosToolsSeeReadableLabels) {
  const char* option = is_kokkos_3() ? "--kokkos-tools-library=" : "--kokkos-tools-libs=";
  for (const Entry& entry : catalogue().entries()) {
    const std::string& name = entry.scenario.name;
    const std::string tool = option + shell_word(beside_tests("libprint_labels.so"));
    ASSERT_EQ(parity(concat("run ", name, " --size small ", tool)), 0) << err;
    EXPECT_THAT(out, HasSubstr("kernel " + name));
    const Problem problem = make_problem(entry.scenario, entry.scenario.cases.front().identity);
    EXPECT_THAT(out, HasSubstr("allocation " + problem.outputs.begin()->first));
  }
}

TEST_F(RunningProgram, AGateWithNoPairDoesNotPass) {
  EXPECT_EQ(parity("compare stencil --set n=9 --backend kokkos --max-seconds 0.01 --max-ratio 1 "
                   "--strict --junit r.xml"),
            4);
  EXPECT_THAT(err, HasSubstr("nothing was gated"));
  EXPECT_THAT(read_file(folder.path("r.xml")), HasSubstr("<error "));
}

TEST_F(RunningProgram, StrictFailsOnlyWhatWasNotShown) {
  EXPECT_EQ(parity("check stencil --strict"), 0) << out;
  EXPECT_EQ(parity("check stencil --set n=0"), 0);
  EXPECT_THAT(out, ::testing::EndsWith(" vacuous\n"));
  EXPECT_EQ(parity("check stencil --set n=0 --strict"), 5);
}

TEST_F(RunningProgram, AReaderThatLeavesCostsNoFile) {
  for (const char* also : {"", " --markdown /dev/stdout"}) {
    parity(concat("check stencil --set n=9 --html r.html", also, " | true"), "rm -f r.html; ");
    EXPECT_EQ(err, "");
    EXPECT_THAT(read_file(folder.path("r.html")), HasSubstr("</html>"));
  }
}

TEST_F(RunningProgram, NamesAnArgumentThatKokkosRefuses) {
  const std::string argument = is_kokkos_3() ? "--kokkos-threads=abc" : "--kokkos-num-threads=abc";
  EXPECT_EQ(parity("check stencil " + argument), 2);
  EXPECT_THAT(err, HasSubstr(argument));
}

TEST_F(Program, RefusesAHugeSweepAtOnce) {
  EXPECT_EQ(parity("check stencil --sweep n=$(seq -s, 3000) --sweep tile=$(seq -s, 1000)"), 2);
  EXPECT_THAT(err, HasSubstr("3000000 points, and the most is 10000"));
}

TEST_F(Program, KeepsControlCharactersFromTheTerminal) {
  EXPECT_EQ(parity("check " + shell_word("\033[2J")), 2);
  EXPECT_THAT(err, HasSubstr("'?[2J'"));
}

TEST_F(RunningProgram, AFullDiskLeavesEarlierFilesWhole) {
  ASSERT_EQ(parity("run stencil --set n=10 --out dump"), 0) << err;
  EXPECT_EQ(parity("run stencil --set n=1000000 --out dump", "ulimit -f 64; "), 2);
  EXPECT_THAT(err, HasSubstr("cannot write"));
  EXPECT_EQ(read_npy(folder.path("dump/inputs/x.npy")).size(), 10);
  EXPECT_EQ(read_npy(folder.path("dump/y.npy")).size(), 10);
}

TEST_F(RunningProgram, AnInterruptLeavesAWholeFile) {
  folder.write("r.json", "earlier");
  EXPECT_EQ(parity("compare --size small --max-seconds 100 --json r.json", "timeout -s INT 0.5 "),
            124);
  // It stays as it was if no row had finished.
  EXPECT_TRUE(read_file(folder.path("r.json")) == "earlier" ||
              read_record(folder.path("r.json")).incomplete);
}

}  // namespace
}  // namespace parity::testing
