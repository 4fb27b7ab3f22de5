#include "pitfalls/pitfalls.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "tests/support.hpp"

namespace parity::testing {
namespace {

using pitfalls::Outcome;
using pitfalls::Pitfall;
using ::testing::HasSubstr;
using ::testing::Not;

struct Demonstration {
  Pitfall pitfall;
  std::string backend;
};

std::vector<Demonstration> all_demonstrations() {
  std::vector<Demonstration> demonstrations;
  for (const Pitfall& pitfall : pitfalls::all()) {
    for (const auto& backend : catalogue().backends()) {
      if (backend->side() == pitfall.side) demonstrations.push_back({pitfall, backend->name()});
    }
  }
  return demonstrations;
}

std::string name_of_demonstration(const ::testing::TestParamInfo<Demonstration>& info) {
  std::string name = info.param.pitfall.name + "_" + info.param.backend;
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

std::ostream& operator<<(std::ostream& out, const Demonstration& demonstration) {
  return out << demonstration.pitfall.name << " on " << demonstration.backend;
}

bool must_show(const Pitfall& pitfall, const Backend& backend) {
  const std::set<std::string> need_a_team = {"divergent-reload", "float-reduce",
                                             "no-barrier-after-nested"};
  if (pitfall.name == "narrow-indices") return std::stoi(backend.version()) >= 5;
  if (backend.on_gpu()) return true;
  return !pitfall.needs_gpu && (need_a_team.count(pitfall.name) == 0 || backend.threads() > 1);
}

class PitfallKernels : public ::testing::TestWithParam<Demonstration> {};

TEST_P(PitfallKernels, TheSymptomShowsAndTheRepairHolds) {
  const Pitfall& pitfall = GetParam().pitfall;
  if (const auto reason = start_backend(GetParam().backend)) return skip_without_gpu(*reason);
  Backend& backend = catalogue().backend(GetParam().backend);
  const Outcome outcome = pitfall.demonstrate(backend);
  EXPECT_FALSE(outcome.repair.faulty) << outcome.repair.text;
  EXPECT_EQ(outcome.mistake.faulty, must_show(pitfall, backend)) << outcome.mistake.text;
}

INSTANTIATE_TEST_SUITE_P(All, PitfallKernels, ::testing::ValuesIn(all_demonstrations()),
                         name_of_demonstration);

class PitfallCommand : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = start_backend("kokkos")) skip_without_gpu(*reason);
  }
  Exit run_made_up(Outcome (*demonstrate)(Backend&)) {
    const Pitfall pitfall{"made-up", Side::kokkos, false, demonstrate, "", "", ""};
    return pitfalls::run_each(catalogue(), {pitfall}, 0, out);
  }

  std::ostringstream out;
};

TEST_F(PitfallCommand, RunsOnlyWhatIsNamed) {
  EXPECT_EQ(pitfalls::run(catalogue(), {"one-past-the-end"}, 0, out), Exit::agreed);
  EXPECT_THAT(out.str(), HasSubstr("shown:      64 of 64 results are wrong"));
  EXPECT_THAT(out.str(), HasSubstr("repaired:   all 64 results are right"));
  EXPECT_THAT(out.str(), Not(HasSubstr("overfull-cell")));
}

TEST_F(PitfallCommand, RefusesAnUnknownNameBeforeRunningAny) {
  EXPECT_THAT(refusal([&] {
                pitfalls::run(catalogue(), {"last-writer", "typo"}, 0, out);
              }),
              HasSubstr("'typo'; known: barrier-in-branch"));
  EXPECT_EQ(out.str(), "");
}

TEST_F(PitfallCommand, SkipsExactlyWhenThereIsNoGpu) {
  EXPECT_EQ(pitfalls::run(catalogue(), {"half-texel", "scratch-layout"}, 0, out), Exit::agreed);
  const bool has_gpu = catalogue().backend("kokkos").on_gpu();
  EXPECT_THAT(out.str(), HasSubstr(has_gpu ? "Skipped: 0" : "Skipped: 2"));
}

TEST_F(PitfallCommand, SaysWhenASymptomDidNotShow) {
  EXPECT_EQ(run_made_up([](Backend&) {
              return Outcome{{false, "lucky"}, {false, "fine"}};
            }),
            Exit::agreed);
  EXPECT_THAT(out.str(), HasSubstr("not shown:  lucky"));
}

TEST_F(PitfallCommand, FailsIfARepairDoes) {
  EXPECT_EQ(run_made_up([](Backend&) {
              return Outcome{{true, "wrong"}, {true, "also wrong"}};
            }),
            Exit::differs);
  EXPECT_THAT(out.str(), HasSubstr("UNREPAIRED: also wrong"));
}

}  // namespace
}  // namespace parity::testing
