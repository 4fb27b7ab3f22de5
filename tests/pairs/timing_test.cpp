// Paired timing and the gate, against a GPU whose times are known.
#include <gmock/gmock.h>

#include "parity/formats.hpp"
#include "tests/pairs/fake_gpu.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class FakeTiming : public ::testing::Test {
 protected:
  FakeTiming() {
    pair.cuda = taking(0.2);
    request.names = {"twice/default"};
    request.max_ratio = 1.1;
    request.max_seconds = 0.1;
  }

  Prepare taking(double ms) {
    return twice_and([this, ms] { device.enqueue(ms); });
  }
  const Result& race(const std::function<void()>& port) {
    pair.kokkos = twice_and(port);
    record = compare(fake_gpu_catalogue(pair), request);
    return record.results.at(0);
  }
  /// However the port hides its work, it takes twice as long.
  void expect_seen(FindingKind finding, const std::function<void()>& port) {
    const Result& row = race(port);
    EXPECT_NE(row.find(finding), nullptr) << to_table(record);
    EXPECT_NEAR(row.ratio.value_or(Interval{}).median, 2, 0.02) << name_of(finding);
    EXPECT_EQ(row.backends.at("cuda").timer, "wall clock");
    EXPECT_EQ(exit_code(record), Exit::too_slow);
  }

  FakeGpu device;
  Pair pair = twice_pair(twice);
  Request request;
  Record record;
};

TEST_F(FakeTiming, GivesTheKnownTimesAndGatesThem) {
  const Result& row = race([&] { device.enqueue(0.21); });
  EXPECT_EQ(row.backends.at("cuda").median_ms, 0.2);
  EXPECT_EQ(row.backends.at("kokkos").timer, "events");
  EXPECT_DOUBLE_EQ(row.ratio->median, 1.05);
  EXPECT_DOUBLE_EQ(row.backends.at("kokkos").ratio->median, 1.05);
  EXPECT_EQ(row.control->median, 1);
  EXPECT_DOUBLE_EQ(*row.backends.at("cuda").ceiling_share, 800 / 1e6 / 0.2);
  EXPECT_EQ(exit_code(record, true), Exit::agreed);
  EXPECT_EQ(race([&] { device.enqueue(0.23); }).gate, Gate::failed);
}

TEST_F(FakeTiming, MissesNoWorkWhereverItRuns) {
  expect_seen(FindingKind::another_stream, [&] { device.enqueue_elsewhere(0.4); });
  expect_seen(FindingKind::another_stream, [&] {
    device.enqueue(0.2);
    device.enqueue_elsewhere(0.4);
  });
  expect_seen(FindingKind::waits_for_the_device, [&] {
    device.enqueue_elsewhere(0.4);
    device.synchronise();
  });
  expect_seen(FindingKind::no_device_work, [&] { device.compute_on_host(0.4); });
}

TEST_F(FakeTiming, MissesNoWorkThatEscapesOnlyAfterTheProbe) {
  int rounds = 0;
  const Result& row = race([&] {
    device.enqueue(0.1);
    // Checking, warming up and the probe take fewer launches than this.
    if (++rounds > 35) device.enqueue_elsewhere(0.4);
  });
  EXPECT_NEAR(row.ratio->median, 2, 0.02);
}

TEST_F(FakeTiming, AnOldDriverNeedsTheWallClockToVouchForEvents) {
  device.sees_all_streams = false;
  EXPECT_EQ(race([&] { device.enqueue(0.2); }).backends.at("kokkos").timer, "events");
  expect_seen(FindingKind::unseen_time, [&] {
    device.enqueue(0.2);
    device.enqueue_elsewhere(0.4);
  });
}

TEST_F(FakeTiming, ATimeBeyondTheCeilingIsNoMeasurement) {
  pair.work = [](const Parameters&) { return Work{200'000}; };
  const Result& row = race([&] { device.enqueue(0.01); });
  EXPECT_GT(row.backends.at("cuda").median_ms, 0);
  EXPECT_EQ(row.backends.at("kokkos").median_ms, 0);
  EXPECT_TRUE(row.backends.at("kokkos").samples_ms.empty());
  EXPECT_FALSE(row.ratio);
  EXPECT_EQ(row.gate, Gate::none);
  EXPECT_THAT(to_table(record), HasSubstr("kokkos's time withheld"));
  EXPECT_THAT(to_junit(record), HasSubstr("errors=\"1\""));
  EXPECT_EQ(exit_code(record, true), Exit::not_shown);
}

TEST_F(FakeTiming, WhatFitsInTheCacheMayBeatTheCeiling) {
  pair.work = [](const Parameters&) { return Work{4000}; };
  const Result& row = race([&] { device.enqueue(0.0025); });
  EXPECT_GT(row.backends.at("kokkos").ceiling_share, 1.5);
  EXPECT_EQ(row.gate, Gate::passed);
}

TEST_F(FakeTiming, ACopyOnOneSideStandsBesideTheRatio) {
  pair.cuda = twice_and([&] { device.copy_from_host(20); });
  EXPECT_EQ(race([&] { device.enqueue(0.2); }).gate, Gate::inconclusive);
  EXPECT_THAT(to_table(record), ::testing::ContainsRegex("0\\.010\\] +only cuda copies host"));
  EXPECT_THAT(to_csv(record), HasSubstr("only cuda copies"));
  EXPECT_THAT(to_html({record}), HasSubstr("Beware: only cuda copies"));

  EXPECT_EQ(race([&] { device.copy_from_host(20); }).gate, Gate::passed);
  EXPECT_THAT(to_table(record), Not(HasSubstr("copies")));
}

TEST_F(FakeTiming, ASharedGpuPassesNoGate) {
  device.shared = true;
  const Result& row = race([&] { device.enqueue(0.2); });
  EXPECT_EQ(row.gate, Gate::inconclusive);
  EXPECT_EQ(exit_code(record), Exit::agreed);
  EXPECT_EQ(exit_code(record, true), Exit::not_shown);
  EXPECT_THAT(to_table(record),
              ::testing::EndsWith("Not shown: 1 result is inconclusive at the gate\n"));
  EXPECT_THAT(to_junit(record), HasSubstr("<skipped"));
}

TEST_F(FakeTiming, OnASharedGpuLateWorkIsTimedButNoStreamIsBlamed) {
  device.shared = true;
  const Result& row = race([&] { device.enqueue_elsewhere(0.4); });
  EXPECT_GE(row.backends.at("kokkos").median_ms, 0.4);
  EXPECT_EQ(row.find(FindingKind::another_stream), nullptr);
  EXPECT_THAT(to_table(record), HasSubstr("another process"));
}

TEST_F(FakeTiming, EveryContestantIsGatedAgainstTheBaseline) {
  pair.others = {{"teams", Side::kokkos, taking(0.4)}, {"expert", Side::cuda, taking(0.1)}};
  const Result& row = race([&] { device.enqueue(0.2); });
  EXPECT_EQ(row.ratio->median, 1);
  EXPECT_EQ(row.backends.at("kokkos").gate, Gate::passed);
  EXPECT_EQ(row.backends.at("expert").ratio->median, 0.5);
  EXPECT_EQ(row.backends.at("teams").gate, Gate::failed);
  EXPECT_EQ(exit_code(record), Exit::too_slow);
  EXPECT_THAT(to_table(record), ::testing::ContainsRegex("teams +2\\.000"));
  EXPECT_THAT(to_table(record), HasSubstr("direct, teams: too slow"));
  EXPECT_THAT(to_junit(record), HasSubstr("teams / CUDA 2.000"));
  EXPECT_THAT(to_csv(record), HasSubstr("teams_ratio,"));
  EXPECT_THAT(to_html({record}), HasSubstr("teams takes 2.000 times CUDA"));
  EXPECT_THAT(to_ratio_svg({record}), HasSubstr("direct: expert / cuda"));

  const TemporaryFolder folder;
  EXPECT_EQ(to_table(read_record(folder.write("r.json", to_json(record)))), to_table(record));
}

TEST_F(FakeTiming, AnyContestantCanBeTheBaseline) {
  pair.others = {{"teams", Side::kokkos, taking(0.4)}};
  request.baseline = "teams";
  const Result& row = race([&] { device.enqueue(0.1); });
  EXPECT_EQ(row.baseline, "teams");
  EXPECT_EQ(row.backends.at("cuda").ratio->median, 0.5);
  EXPECT_EQ(row.backends.at("kokkos").ratio->median, 0.25);
  EXPECT_EQ(row.ratio->median, 0.5);
  EXPECT_THAT(row.replay, HasSubstr("--baseline teams"));

  request.backends = {"kokkos", "teams"};
  EXPECT_EQ(race([&] { device.enqueue(0.1); }).backends.count("cuda"), 0);
  EXPECT_EQ(record.results[0].verdict, Verdict::identical);
  request.backends = {"kokkos"};
  EXPECT_THAT(refusal([&] { race([] {}); }), HasSubstr("--baseline teams is not among"));
  request.baseline = "team";
  EXPECT_THAT(refusal([&] { race([] {}); }), HasSubstr("the contestants teams"));
}

TEST_F(FakeTiming, AWrongAnswerIsTimedOnlyOnRequestAndMarked) {
  pair.others = {{"wrong", Side::kokkos, launching([&](const float*, float* y, std::int64_t n) {
                    std::fill_n(y, n, 1);
                    device.enqueue(0.1);
                  })}};
  EXPECT_FALSE(race([&] { device.enqueue(0.2); }).ratio);
  request.time_anyway = true;
  const Result& row = race([&] { device.enqueue(0.2); });
  EXPECT_EQ(row.backends.at("wrong").ratio->median, 0.5);
  EXPECT_EQ(row.gate, Gate::none);
  EXPECT_EQ(exit_code(record), Exit::differs);
  for (const std::string& text : {to_table(record), to_markdown(record), to_csv(record),
                                  to_benchmark_json(record), to_ratio_svg({record})}) {
    EXPECT_THAT(text, HasSubstr("results differ"));
  }
}

TEST_F(FakeTiming, ABareBufferNeverTouchesTheNext) {
  const Catalogue catalogue = fake_gpu_catalogue(pair);
  const Entry& entry = catalogue.entry("twice");
  for (const char* n : {"100", "128"}) {
    const Problem problem = make_problem(entry.scenario, {{"n", n}});
    const parity::Run run(problem, entry.variants[0], catalogue.backend("kokkos"), true);
  }
  EXPECT_THAT(device.allocations, ::testing::ElementsAre(400, 400, 768, 768));
}

TEST(Timing, SaysWhenTheKernelsWereTunedForAnotherKokkos) {
  Catalogue catalogue = fake_catalogue(twice_pair(twice));
  catalogue.tuned_for_kokkos = "4.7";
  EXPECT_THAT(compare(catalogue, fake_request()).notes,
              ::testing::Contains(HasSubstr("tuned for Kokkos 4.7, and this is 1,")));
  EXPECT_THAT(check(catalogue, fake_request()).notes, ::testing::IsEmpty());
  catalogue.tuned_for_kokkos = "1";
  EXPECT_THAT(compare(catalogue, fake_request()).notes, ::testing::IsEmpty());
}

}  // namespace
}  // namespace parity::testing
