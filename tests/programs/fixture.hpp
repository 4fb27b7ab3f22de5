// Runs `parity` on whole programs, as a user does.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>

#include "parity/system.hpp"
#include "tests/support.hpp"

namespace parity::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class WholePrograms : public ::testing::Test {
 protected:
  /// Runs in the test's folder, with the build's programs on the PATH. Gives the exit code.
  int shell(const std::string& command) {
    const std::string whole =
        concat("cd ", shell_word(folder.path()),
               " && export TMPDIR=$PWD OMP_NUM_THREADS=1 PATH=", shell_word(beside_tests("")),
               ":$PATH && (", command, ") >out 2>err");
    // NOLINTNEXTLINE(bugprone-command-processor): the program is run as from a user's shell.
    const int status = std::system(whole.c_str());
    out = read_file(folder.path("out"));
    err = read_file(folder.path("err"));
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  /// The same for a command of parity's, whose result is then in `row`.
  int compare(const std::string& arguments) {
    const int exit = shell("rm -f result.json; parity " + arguments + " --json result.json");
    row = read_record(folder.path("result.json")).results.at(0);
    return exit;
  }

  /// With no timed runs.
  int programs(const std::string& a, const std::string& b, const std::string& options = "") {
    return compare(
        concat("programs --max-seconds 0 ", shell_word(a), ' ', shell_word(b), ' ', options));
  }

  const Divergence& divergence() const { return row.programs.value().divergence; }
  std::string suspect() const {
    return divergence().suspect ? divergence().suspect->kernel[1] : "nobody";
  }

  TemporaryFolder folder;
  std::string out;
  std::string err;
  Result row;
};

/// Each mistake of examples/two_programs, and the kernel of the port that it is in.
inline std::vector<std::pair<std::string, std::string>> flame_mistakes() {
  return {{"spark", "ignite"},        {"wall", "insulate"},    {"constant", "conduct"},
          {"neighbour", "conduct"},   {"one-cell", "conduct"}, {"literal", "react"},
          {"nan", "react"},           {"range", "consume"},    {"swap", "consume"},
          {"maximum", "find_hottest"}};
}

}  // namespace parity::testing
