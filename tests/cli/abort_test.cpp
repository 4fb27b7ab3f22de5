// However a run ends, it says where, and writes the rows that had finished.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "parity/command_line.hpp"
#include "parity/system.hpp"
#include "tests/pairs/fake_pair.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ExitedWithCode;
using ::testing::HasSubstr;

class EndingEarly : public ::testing::Test {
 protected:
  EndingEarly() {
    ::testing::FLAGS_gtest_death_test_style = "threadsafe";
    // The child runs this test again from its start, and must write into its parent's folder.
    setenv(variable, folder.path().c_str(), 0);
  }
  ~EndingEarly() override { unsetenv(variable); }

  /// The port meets `trouble` at n = 3.
  [[noreturn]] void run(std::vector<const char*> words, const std::function<void()>& trouble) {
    const Pair pair = twice_pair([&](const float* x, float* y, std::int64_t n) {
      if (n == 3) trouble();
      twice(x, y, n);
    });
    if (chdir(std::getenv(variable)) != 0) std::abort();
    std::filesystem::remove(folder.path());
    std::signal(SIGINT, SIG_DFL);
    words.insert(words.begin(), "parity");
    std::exit(run_command_line(static_cast<int>(words.size()), words.data(), fake_catalogue(pair)));
  }
  [[noreturn]] void sweep(const char* command, const std::function<void()>& trouble) {
    run({command, "twice", "--sweep", "n=1,2,3,4", "--backend", "original", "--backend", "port",
         "--json", "r.json", "--junit", "r.xml"},
        trouble);
  }
  static Record written() {
    const std::string shared = std::getenv(variable);
    EXPECT_THAT(read_file(shared + "/r.xml"), HasSubstr("the run is incomplete"));
    const Record record = read_record(shared + "/r.json");
    EXPECT_TRUE(record.incomplete);
    const std::filesystem::directory_iterator files(shared);
    EXPECT_EQ(std::distance(begin(files), end(files)), 2);
    return record;
  }

  static constexpr const char* variable = "PARITY_TEST_FOLDER";
  TemporaryFolder folder;
};

// Kokkos answers a kernel fault with abort().
TEST_F(EndingEarly, AnAbortIsExitFourInEveryCommand) {
  EXPECT_EXIT(sweep("check", std::abort), ExitedWithCode(4), "on port: the back end aborted");
  EXPECT_EXIT(sweep("compare", std::abort), ExitedWithCode(4), "on port: the back end aborted");
  EXPECT_EXIT(run({"run", "twice", "--set", "n=3", "--backend", "port"}, std::abort),
              ExitedWithCode(4), "twice .* on port: the back end aborted");
}

TEST_F(EndingEarly, ACrashNamesTheContestantAndTheSize) {
  for (const auto& entry : {std::pair(SIGFPE, "SIGFPE"), std::pair(SIGSEGV, "SIGSEGV")}) {
    EXPECT_EXIT(sweep("check", [&] { std::raise(entry.first); }), ExitedWithCode(4),
                concat("twice direct on port: crashed with ", entry.second, ".* at n=3"));
    const Record record = written();
    ASSERT_EQ(record.results.size(), 3);
    EXPECT_EQ(record.results[1].verdict, Verdict::identical);
    EXPECT_EQ(record.results[2].verdict, Verdict::failed);
  }
}

TEST_F(EndingEarly, ATimeLimitOrCtrlCKeepsTheFinishedRows) {
  for (const int signal : {SIGTERM, SIGINT}) {
    const auto interrupted = [&] {
      kill(getpid(), signal);
      while (true) pause();
    };
    EXPECT_EXIT(sweep("check", interrupted), ::testing::KilledBySignal(signal), "stopped by SIG");
    EXPECT_EQ(written().results.size(), 2);
  }
}

TEST_F(EndingEarly, ALongStepIsNamedInALog) {
  const auto slow_once = [done = false]() mutable {
    if (!std::exchange(done, true)) usleep(3'600'000);
  };
  EXPECT_EXIT(sweep("check", slow_once), ExitedWithCode(0), "3/4. twice.*n=3.*: running port");
}

}  // namespace
}  // namespace parity::testing
