// The suite that every scenario, variant and back end passes. It reads only the catalogue.
#include <algorithm>

#include "parity/difference.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

struct Subject {
  const Entry* entry;
  const Variant* variant;
  std::string backend;
  const Contestant* other = nullptr;  ///< in place of the variant's own side

  std::string name() const { return other != nullptr ? other->name : backend; }
};

std::vector<Subject> subjects(bool on_gpu, bool on_host) {
  std::vector<Subject> all;
  for (const Entry& entry : catalogue().entries()) {
    for (const Variant& variant : entry.variants) {
      for (const auto& backend : catalogue().backends()) {
        if (backend->on_gpu() ? on_gpu : on_host)
          all.push_back({&entry, &variant, backend->name()});
      }
      for (const Contestant& other : variant.others) {
        if (on_gpu && other.side == Side::cuda) all.push_back({&entry, &variant, "cuda", &other});
      }
    }
  }
  return all;
}

std::string name_of_subject(const ::testing::TestParamInfo<Subject>& info) {
  const Subject& subject = info.param;
  std::string name =
      concat(subject.entry->scenario.name, '_', subject.variant->name, '_', subject.name());
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

class EveryBackend : public ::testing::TestWithParam<Subject> {
 protected:
  void SetUp() override {
    if (const auto reason = start_backend(GetParam().backend)) skip_without_gpu(*reason);
  }

  /// For this subject, beside native CUDA where that can run.
  static Request request() {
    Request request;
    request.names = {GetParam().entry->scenario.name};
    request.variants = {GetParam().variant->name};
    request.backends = {GetParam().name()};
    if (!why_unavailable(catalogue().backend("cuda"))) request.backends.emplace_back("cuda");
    return request;
  }

  static Record checked(const Request& request) {
    Record record = check(catalogue(), request);
    for (const Result& result : record.results) {
      EXPECT_TRUE(passes(result.verdict)) << describe_failure(result);
      EXPECT_NE(result.checked_against, "") << result.title() << " has no reference";
    }
    return record;
  }
};

TEST_P(EveryBackend, AgreesOnEveryEdgeAndSmallCase) {
  const Record record = checked(request());
  EXPECT_GE(record.results.size(), GetParam().entry->scenario.cases.size());
  if (GetParam().name() == "cuda" || catalogue().fast_math) return;
  for (const Result& result : record.results) {
    EXPECT_EQ(name_of(result.verdict), "identical") << result.title() << ": no recorded digest?";
  }
}

TEST_P(EveryBackend, AgreesOnOtherSeeds) {
  Request seeded = request();
  seeded.seed = 20261225;
  checked(seeded);
}

INSTANTIATE_TEST_SUITE_P(All, EveryBackend, ::testing::ValuesIn(subjects(true, true)),
                         name_of_subject);

using HostTeams = EveryBackend;

TEST_P(HostTeams, GiveTheSameBytesInTeamsOfOneTwoAndThree) {
  if (catalogue().backend(GetParam().backend).threads() < 3) {
    GTEST_SKIP() << "this Kokkos has no host space with teams of three";
  }
  Request teams = request();
  teams.backends = {GetParam().backend};
  teams.sweeps = {{"team_size", {"1", "2", "3"}}};
  std::map<std::pair<std::string, Settings>, std::string> digests;
  for (Result& result : checked(teams).results) {
    result.parameters.erase("team_size");
    const std::string& own = result.backends.at(GetParam().backend).digest;
    const auto first =
        digests.emplace(std::pair{result.input_digest, result.parameters}, own).first;
    EXPECT_EQ(own, first->second) << result.title();
  }
}

INSTANTIATE_TEST_SUITE_P(All, HostTeams, ::testing::ValuesIn(subjects(false, true)),
                         name_of_subject);

using GpuRepeats = EveryBackend;

TEST_P(GpuRepeats, GivesTheSameBytesInAHundredRuns) {
  const Scenario& scenario = GetParam().entry->scenario;
  Variant variant = *GetParam().variant;
  if (GetParam().other != nullptr) variant.cuda = GetParam().other->prepare;
  for (const Case& each : scenario.cases) {
    Settings settings = each.small;
    settings.insert(each.identity.begin(), each.identity.end());
    const Problem problem = make_problem(scenario, settings);
    parity::Run repeated(problem, variant, catalogue().backend(GetParam().backend));
    const std::string first = digest(repeated.execute());
    for (int round = 1; round < 100; ++round) {
      ASSERT_EQ(digest(repeated.execute(round)), first) << each.name << ", run " << round + 1;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, GpuRepeats, ::testing::ValuesIn(subjects(true, false)),
                         name_of_subject);

}  // namespace
}  // namespace parity::testing
