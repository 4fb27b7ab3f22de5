// The timer against kernels whose duration is known, and the harness against kernels that fault.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>

#include "parity/command_line.hpp"
#include "parity/cuda.hpp"
#include "parity/pair.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr long long cycles = 400'000;

__global__ void spin(int* done, long long duration) {
  const long long start = clock64();
  while (clock64() - start < duration) {
  }
  *done = 1;
}

enum class Habit { plain, fences, default_stream, own_stream, faults, faults_and_aborts };

Prepare spinning(long long duration, Habit habit = Habit::plain) {
  return [=](Workspace& workspace) -> Launch {
    const bool faults = habit >= Habit::faults && workspace.parameters().integer("n") == 2;
    int* done = workspace.output<int>("done");
    std::shared_ptr<CUstream_st> own;
    cudaStream_t stream = habit == Habit::default_stream ? nullptr : workspace.stream();
    if (habit == Habit::own_stream) {
      check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
      own.reset(stream, [](cudaStream_t made) { cudaStreamDestroy(made); });
    }
    return [=, keep = own] {
      spin<<<1, 1, 0, stream>>>(faults ? nullptr : done, duration);
      if (habit == Habit::fences) check_cuda(cudaDeviceSynchronize(), "fencing");
      // As Kokkos does when it meets the fault itself.
      if (habit == Habit::faults_and_aborts && cudaDeviceSynchronize() != cudaSuccess) std::abort();
    };
  };
}

Catalogue spin_catalogue(const Prepare& port) {
  Pair pair("spin", {{"n", 1}});
  pair.output<int>("done", {});
  pair.cuda = spinning(cycles);
  pair.kokkos = port;
  Catalogue pairs = catalogue();
  pair.add_to(pairs);
  return pairs;
}

class GpuTiming : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = start_backend("kokkos")) skip_without_gpu(*reason);
  }

  static Record timed(const Prepare& port) {
    Request request;
    request.names = {"spin"};
    request.backends = {"cuda", "kokkos"};
    request.max_ratio = 1.5;
    return compare(spin_catalogue(port), request);
  }

  /// A port that spins twice as long must be seen to, whatever its habit.
  static Result expect_twice_as_slow(Habit habit, const std::string& timer) {
    const Record record = timed(spinning(2 * cycles, habit));
    const Result& row = record.results.at(0);
    EXPECT_NEAR(row.ratio.value_or(Interval{}).median, 2, 0.25);
    EXPECT_EQ(row.backends.at("cuda").timer, timer);
    EXPECT_EQ(row.backends.at("kokkos").timer, timer);
    EXPECT_EQ(exit_code(record), Exit::too_slow);
    return row;
  }
};

TEST_F(GpuTiming, AKernelAgainstItselfPassesTheGate) {
  const Record record = timed(spinning(cycles));
  EXPECT_NEAR(record.results.at(0).control.value_or(Interval{}).median, 1, 0.05);
  EXPECT_EQ(record.results.at(0).gate, Gate::passed);
  EXPECT_GT(record.environment.copy_gb_per_s, 0);
}

TEST_F(GpuTiming, EventsTimeTheHarnessStream) { expect_twice_as_slow(Habit::plain, "events"); }

TEST_F(GpuTiming, EventsTimeTheDefaultStream) {
  expect_twice_as_slow(Habit::default_stream, "events");
}

TEST_F(GpuTiming, AFenceDoesNotDeadlockAndIsMarked) {
  EXPECT_THAT(expect_twice_as_slow(Habit::fences, "wall clock").notes,
              Contains(HasSubstr("kokkos waits for the device")));
}

TEST_F(GpuTiming, WorkOnAnotherStreamIsTimedAndReported) {
  EXPECT_THAT(expect_twice_as_slow(Habit::own_stream, "wall clock").notes,
              Contains(HasSubstr("another stream")));
}

/// As a class with a stream of its own returns a sum: no buffer of the harness's is touched.
Prepare returning_a_value(long long duration, bool waits) {
  return [=](Workspace& workspace) -> Launch {
    int* done = workspace.host_output<int>("done");
    int* own = workspace.temporary<int>("own", 1);
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    workspace.keep(std::shared_ptr<CUstream_st>(stream, cudaStreamDestroy));
    return [=, &workspace] {
      spin<<<1, 1, 0, workspace.stream()>>>(own, 1);
      spin<<<1, 1, 0, stream>>>(own, duration);
      if (waits) check_cuda(cudaStreamSynchronize(stream), "waiting");
      *done = 1;
    };
  };
}

TEST_F(GpuTiming, WorkOnAnotherStreamIsSeenWithOnlyAHostOutput) {
  for (const bool waits : {false, true}) {
    const Record record = timed(returning_a_value(2 * cycles, waits));
    EXPECT_NEAR(record.results.at(0).ratio.value_or(Interval{}).median, 2, 0.25) << waits;
    const Record brief = timed(returning_a_value(cycles / 40, waits));
    EXPECT_EQ(brief.results.at(0).backends.at("kokkos").timer, "wall clock") << waits;
  }
}

TEST_F(GpuTiming, ACopyOnOneSideIsNamed) {
  const Record record = timed([](Workspace& workspace) -> Launch {
    return [done = workspace.output<int>("done").data] {
      const int one = 1;
      check_cuda(cudaMemcpy(done, &one, sizeof(one), cudaMemcpyHostToDevice), "copying");
    };
  });
  EXPECT_NE(record.results.at(0).find(FindingKind::one_sided_copy), nullptr) << join(record.notes);
}

using GpuFault = GpuTiming;

// A fault ruins the process's CUDA context, so each runs in a process of its own.
TEST_F(GpuFault, IsExitFourAndEarlierResultsAreWritten) {
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  const char* arguments[] = {"parity", "check",     "spin",   "--sweep", "n=1,2,3", "--backend",
                             "cuda",   "--backend", "kokkos", "--json",  "-"};
  const auto exit_with = [&](Habit habit) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::exit(
        run_command_line(std::size(arguments), arguments, spin_catalogue(spinning(1, habit))));
  };
  EXPECT_EXIT(exit_with(Habit::faults), ::testing::ExitedWithCode(4),
              "identical.*spin direct on kokkos: a kernel failed");
  EXPECT_EXIT(exit_with(Habit::faults_and_aborts), ::testing::ExitedWithCode(4),
              "identical.*aborted");
}

}  // namespace
}  // namespace parity::testing
