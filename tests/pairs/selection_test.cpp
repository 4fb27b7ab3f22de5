#include "pairs/measure/selection.hpp"

#include <gmock/gmock.h>

#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;

std::vector<Job> jobs_of(const Request& request, Purpose purpose = Purpose::compare,
                         bool room = true) {
  return select_jobs(catalogue(), request, purpose, [&](const Job&) { return room; });
}

std::vector<std::string> names_of(const std::vector<std::string>& names, const Settings& settings) {
  Request request;
  request.names = names;
  request.settings = settings;
  std::vector<std::string> found;
  for (const Job& job : jobs_of(request)) found.push_back(job.name);
  return found;
}

TEST(Selection, CompareTimesTheThirteenCases) {
  EXPECT_THAT(names_of({}, {}),
              ElementsAre("particles/cell", "particles/neighbours", "particles/neighbours-f64",
                          "factor/semiprime", "qap/crossover", "qap/evaluate", "qap/replace",
                          "stencil/f32", "fcm/membership-3", "fcm/membership-32", "fcm/cluster",
                          "jagged/many", "jagged/long"));
}

TEST(Selection, SettingsPickTheCasesTheyFitAndNeverBorrowAWrongName) {
  EXPECT_THAT(names_of({"qap"}, {{"stage", "replace"}}), ElementsAre("qap/replace"));
  EXPECT_THAT(names_of({"stencil"}, {{"precision", "f64"}}), ElementsAre("stencil/custom"));
}

TEST(Selection, FullSizeNeedsRoom) {
  Request request;
  request.names = {"stencil"};
  EXPECT_EQ(jobs_of(request).at(0).settings.at("n"), "268435456");
  EXPECT_FALSE(jobs_of(request, Purpose::compare, false).at(0).full_size);
  EXPECT_FALSE(jobs_of(request, Purpose::check).at(0).full_size);
}

TEST(Selection, SweepsMultiply) {
  Request request;
  request.names = {"stencil"};
  request.sweeps = {{"n", {"1", "2"}}, {"tile", {"4", "8"}}};
  const std::vector<Job> jobs = jobs_of(request);
  ASSERT_EQ(jobs.size(), 4U);
  EXPECT_EQ(jobs[1].label, "n=1 tile=8");
  EXPECT_THAT(jobs[1].swept, ElementsAre("n", "tile"));
}

TEST(Selection, EveryReplayCommandSelectsExactlyItsProblem) {
  const std::vector<Job> jobs = jobs_of({}, Purpose::check);
  ASSERT_GT(jobs.size(), 100U);
  for (const Job& job : jobs) {
    std::istringstream words(replay_command(job, *job.variants.front(), {}));
    Request replay;
    std::string word;
    words >> word >> word >> replay.names.emplace_back();
    for (std::string value; words >> word >> value;) {
      const std::size_t equals = value.find('=');
      if (word == "--set") replay.settings[value.substr(0, equals)] = value.substr(equals + 1);
    }
    const std::vector<Job> replayed = jobs_of(replay, Purpose::check);
    ASSERT_EQ(replayed.size(), 1U) << words.str();
    EXPECT_EQ(parameters_of(*job.scenario, replayed[0].settings).values(),
              parameters_of(*job.scenario, job.settings).values());
  }
}

}  // namespace
}  // namespace parity::testing
