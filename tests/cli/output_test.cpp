// No command loses a user's file.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/pairs/run_folder.hpp"
#include "parity/difference.hpp"
#include "parity/npy.hpp"
#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Outputs : public ::testing::Test {
 protected:
  /// Writes a run whose outputs are all zero.
  std::string write_run(const std::string& name, const Problem& problem) const {
    Arrays outputs;
    for (const auto& [output, form] : problem.outputs) {
      Array& array = outputs[output] = Array(form.type, form.shape);
      std::fill_n(array.bytes(), array.size_bytes(), std::byte{0});
    }
    return cli::write_run_folder(folder.path("d"), scenario(name), problem, outputs);
  }
  std::string write_run(const std::string& name, const Settings& settings = {}) const {
    return write_run(name, make_problem(scenario(name), settings));
  }
  std::vector<std::string> files_in(const std::string& place) const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path(place))) {
      names.push_back(entry.path().lexically_relative(folder.path(place)));
    }
    std::sort(names.begin(), names.end());
    return names;
  }
  /// Runs shell commands in the folder, with $p for the program. Gives the exit code.
  int shell(const std::string& commands) const {
    const std::string line =
        concat("cd ", shell_word(folder.path()), " && p=", shell_word(beside_tests("parity")),
               " && (", commands, ") >out 2>err");
    // NOLINTNEXTLINE(bugprone-command-processor): the program is run as from a user's shell.
    return WEXITSTATUS(std::system(line.c_str()));
  }

  TemporaryFolder folder;
};

TEST_F(Outputs, AnInputIsKnownUnderEverySpelling) {
  fs::create_directories(folder.path("in/deep"));
  const std::string file = folder.write("in/deep/a.json", "{}");
  fs::create_symlink(file, folder.path("soft"));
  fs::create_hard_link(file, folder.path("hard"));
  fs::create_directory_symlink("in", folder.path("linked"));
  for (const std::string& output :
       {file, fs::relative(file).string(), folder.path("in/../in/deep/./a.json"),
        folder.path("soft"), folder.path("hard"), folder.path("linked/deep/a.json")}) {
    for (const std::string& input : {file, folder.path("in")}) {
      EXPECT_THAT(refusal([&] { require_distinct_files({input}, {output}); }),
                  HasSubstr("is the same file as the input " + file));
    }
  }
  require_distinct_files({file, file}, {folder.path("b"), "", "", "-", "/dev/null", "/dev/null"});
}

TEST_F(Outputs, TwoOutputsThatDoNotExistYetAreToldApart) {
  fs::create_symlink("new", folder.path("dangling"));
  for (const char* other : {"./new", "new/", "dangling"}) {
    EXPECT_THAT(refusal([&] {
                  require_distinct_files({}, {folder.path("new"), folder.path(other)});
                }),
                HasSubstr("is the same file as the output"));
  }
  write_file(folder.path("dangling"), "text");
  EXPECT_EQ(read_file(folder.path("new")), "text");
}

TEST_F(Outputs, AnOpenFileIsAddedTo) {
  const int log = open(folder.write("log", "earlier\n").c_str(), O_WRONLY | O_APPEND);
  write_file(concat("/dev/fd/", log), "later\n");
  close(log);
  EXPECT_EQ(read_file(folder.path("log")), "earlier\nlater\n");
}

TEST_F(Outputs, TwoWritersShareNoTemporaryName) {
  write_file(folder.path("a"), [&](std::ostream& outer) {
    outer << "outer" << std::flush;
    write_file(folder.path("a"), "inner, and longer");
  });
  EXPECT_EQ(read_file(folder.path("a")), "outer");
  EXPECT_THAT(files_in(""), ElementsAre("a"));
}

TEST_F(Outputs, ARunReplacesAnEarlierRunAndNothingElse) {
  EXPECT_EQ(write_run("stencil", {{"n", "4"}}), "");
  fs::create_directories(folder.path("d/.partial"));
  for (const char* name : {"d/mine.npy", "d/.partial/kept"}) folder.write(name, "a user's");
  EXPECT_THAT(write_run("factor"), HasSubstr("also holds mine.npy, not from this run"));
  EXPECT_THAT(files_in("d"),
              ElementsAre(".parity-run", ".partial", ".partial/kept", "factor.npy", "inputs",
                          "inputs/number.npy", "inputs/parameters.txt", "mine.npy"));
}

TEST_F(Outputs, AFileThatAUserChangedIsNeitherReplacedNorRemoved) {
  write_run("stencil", {{"n", "4"}});
  folder.write("d/y.npy", "a user's");
  EXPECT_THAT(refusal([&] { write_run("stencil"); }), HasSubstr("y.npy would be replaced"));
  EXPECT_EQ(read_npy(folder.path("d/inputs/x.npy")).size(), 4);
  write_run("factor");
  EXPECT_EQ(read_file(folder.path("d/y.npy")), "a user's");
}

TEST_F(Outputs, AReplayHasTheSameSeedAndParameters) {
  const std::pair<const char*, Settings> runs[] = {
      {"stencil", {{"n", "9"}, {"weights", "1,2,3,4,5"}, {"precision", "f64"}}},
      {"fcm", {{"stage", "cluster"}, {"rows", "20"}, {"clusters", "4"}, {"iterations", "2"}}},
      {"qap", {{"stage", "evolve"}, {"n", "5"}, {"islands", "3"}, {"generations", "2"}}},
      {"qap", {{"n", "5"}, {"islands", "3"}}},
      {"particles", {{"n", "30"}, {"cutoff", "1.5"}, {"range", "cell"}}},
      {"jagged", {{"rows", "2"}}}};
  for (const auto& [name, settings] : runs) {
    const Problem first = make_problem(scenario(name), settings, 7);
    write_run(name, first);
    const Problem again = make_problem(scenario(name), {}, {}, {folder.path("d/inputs")});
    EXPECT_EQ(again.seed, 7U) << name;
    EXPECT_EQ(again.parameters.values(), first.parameters.values()) << name;
    EXPECT_EQ(digest(again.inputs), digest(first.inputs)) << name;
    EXPECT_EQ(digest(again.derived), digest(first.derived)) << name;
  }
  write_run("particles", {{"n", "30"}, {"cutoff", "1.5"}});
  const Problem chosen =
      make_problem(scenario("particles"), {{"cutoff", "2"}}, 3, {folder.path("d/inputs")});
  EXPECT_EQ(chosen.parameters.real("cutoff"), 2);
  EXPECT_EQ(chosen.seed, 3U);
}

TEST_F(Outputs, OnlyASeedThatWasGivenOverrulesTheSavedOne) {
  if (const auto reason = why_unavailable(catalogue().backend("kokkos"))) {
    skip_without_gpu(*reason);
    return;
  }
  ASSERT_EQ(shell("$p run qap --set stage=evolve --set n=5 --set generations=1 --seed 7 --out d"),
            0);
  for (const auto& [option, seed] : {std::pair("--seed 1", 1U), {"", 7U}}) {
    const auto row = [&] { return read_record(folder.path("r.json")).results.at(0); };
    ASSERT_EQ(shell(concat("$p check qap --input d/inputs --json r.json ", option)), 0);
    EXPECT_EQ(row().seed, seed);
    ASSERT_EQ(shell(row().replay + " --json r.json"), 0);
    EXPECT_EQ(row().seed, seed) << "by " << row().replay;
  }
}

TEST_F(Outputs, TheProgramRefusesBeforeAnyWork) {
  const std::string result = read_file(beside_tests("format-1.json"));
  folder.write("a.json", result);
  for (const char* command :
       {"$p report a.json --csv ./a.json", "$p report a.json --csv - >>a.json",
        "$p report a.json --csv b --junit ./b", "$p check stencil --input a.json --json a.json",
        "$p run stencil --input a.json --json a.json"}) {
    EXPECT_EQ(shell(command), 2) << command;
    EXPECT_THAT(read_file(folder.path("err")), HasSubstr("is the same file as")) << command;
  }
  EXPECT_EQ(read_file(folder.path("a.json")), result);

  EXPECT_EQ(shell("echo earlier >log && $p report a.json --markdown /dev/stdout >>log"), 0);
  EXPECT_THAT(read_file(folder.path("log")), ::testing::StartsWith("earlier\n## Parity\n"));
}

TEST_F(Outputs, TheProgramReplaysARunAndKeepsItsInputs) {
  if (const auto reason = why_unavailable(catalogue().backend("kokkos"))) {
    skip_without_gpu(*reason);
    return;
  }
  EXPECT_EQ(shell("$p run stencil --set n=9 --set weights=1,2,3,4,5 --out d &&"
                  " $p run stencil --input d/inputs --out e && $p diff d e"),
            0);
  for (const char* arguments :
       {"--input d/inputs --out d", "--input d/y.npy --out d", "--out d --json d/y.npy",
        "--input d/inputs --json d/inputs/x.npy"}) {
    EXPECT_EQ(shell(concat("$p run stencil ", arguments)), 2) << arguments;
    EXPECT_THAT(read_file(folder.path("err")), HasSubstr("is the same file as")) << arguments;
  }
}

}  // namespace
}  // namespace parity::testing
