// Kokkos answers a kernel fault with abort(). No command may end that way.
#include <gtest/gtest.h>

#include <cstdlib>

#include "parity/command_line.hpp"
#include "tests/harness/fake_pair.hpp"

namespace parity::testing {
namespace {

[[noreturn]] void run_aborting_port(const char* command) {
  const Pair pair = twice_pair([](const float*, float*, std::int64_t) { std::abort(); });
  const char* arguments[] = {"parity", command, "twice/default", "--backend", "port"};
  std::exit(run_command_line(std::size(arguments), arguments, fake_catalogue(pair)));
}

TEST(AbortingBackEnd, IsExitFourInEveryCommand) {
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(run_aborting_port("check"), ::testing::ExitedWithCode(4), "");
  EXPECT_EXIT(run_aborting_port("compare"), ::testing::ExitedWithCode(4), "");
  EXPECT_EXIT(run_aborting_port("run"), ::testing::ExitedWithCode(4),
              "twice .* on port: the back end aborted");
}

}  // namespace
}  // namespace parity::testing
