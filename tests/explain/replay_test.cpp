// The analysis again, on what an H100 observed. docs/explain.md says how that was recorded.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "explain/causes/causes.hpp"
#include "report/text/explanation_phrases.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;
using ::testing::Not;

std::vector<Result> recorded(const std::string& name) {
  return read_record(beside_tests(name + ".json")).results;
}

/// The kinds of the causes that `contestant` is blamed for, in the order shown.
std::vector<std::string> blamed_on(const Result& row, const std::string& contestant) {
  std::vector<std::string> kinds;
  for (const Finding& finding : find_causes(row)) {
    EXPECT_NE(report::phrases_of(finding.kind), nullptr) << finding.kind_name();
    const auto is = [&](const char* role) {
      return finding.names.count(role) > 0 && finding.names.at(role) == contestant;
    };
    if (is("side") || (is("slower") && finding.figures.count("share") > 0)) {
      kinds.push_back(finding.kind_name());
    }
  }
  return kinds;
}

/// A pair's name is its cause, and at times one more word or phrase to tell two pairs apart.
std::string planted_in(const Result& row) {
  std::string name = row.name.substr(0, row.name.find('/'));
  std::replace(name.begin(), name.end(), '-', ' ');
  while (report::phrases_of(finding_kind_named(name)) == nullptr &&
         name.find(' ') != std::string::npos) {
    name.resize(name.rfind(' '));
  }
  return name;
}

TEST(ExplainReplay, NamesEachPlantedSlownessFirst) {
  std::vector<Result> rows = recorded("planted-slow");
  for (const Result& row : recorded("planted-set-up")) rows.push_back(row);
  EXPECT_GE(rows.size(), 16);
  for (const Result& row : rows) {
    SCOPED_TRACE(row.name);
    const std::string planted = planted_in(row);
    std::vector<std::string> kinds = blamed_on(row, "planted");
    ASSERT_THAT(kinds, Not(IsEmpty()));
    EXPECT_EQ(kinds.front(), planted);
    // Extra kernels are more launches too, and Kokkos fences around a copy.
    const std::string also = planted == "extra kernels" ? "more launches"
                             : planted == "copies"      ? "fences"
                                                        : planted;
    EXPECT_THAT(kinds, IsSubsetOf({planted, also}));
    EXPECT_THAT(blamed_on(row, "repaired"), Not(Contains(planted)));
  }
}

TEST(ExplainReplay, NamesEachPlantedDifferenceAlone) {
  const std::vector<Result> rows = recorded("planted-differing");
  EXPECT_GE(rows.size(), 10);
  for (const Result& row : rows) {
    SCOPED_TRACE(row.name);
    EXPECT_THAT(blamed_on(row, "planted"), ElementsAre(planted_in(row)));
    EXPECT_THAT(blamed_on(row, "repaired"), IsEmpty());
    EXPECT_THAT(blamed_on(row, "cuda"), IsEmpty());
  }
}

/// docs/migration.md has what each piece of advice gains.
TEST(ExplainReplay, NamesOnlyConfirmedCausesInOurOwnScenarios) {
  std::map<std::string, std::vector<std::string>> causes;
  for (const char* scenario : {"particles", "stencil", "fcm", "jagged"}) {
    for (const Result& row : recorded(std::string("own-gaps/") + scenario)) {
      const bool port_is_slower = row.backends.at("kokkos").ratio.value().median > 1;
      causes[row.name] = blamed_on(row, port_is_slower ? "kokkos" : "cuda");
    }
  }
  const decltype(causes) confirmed = {
      {"particles/cell", {"narrow scratch"}},
      {"particles/neighbours", {"narrow scratch"}},
      {"particles/neighbours-f64", {"narrow scratch", "unknown in kernel"}},
      {"stencil/f32", {"thin teams"}},
      {"fcm/membership-3", {"mdrange overhead"}},
      {"fcm/membership-32", {"mdrange overhead"}},
      {"fcm/cluster", {"more instructions"}},
      {"jagged/many", {"crowding threads"}}};
  EXPECT_EQ(causes, confirmed);
}

TEST(ExplainReplay, NamesTheChangesThatCloseCloverLeafsGap) {
  const std::vector<std::string> kinds = blamed_on(recorded("cloverleaf-3840-before").at(0), "B");
  ASSERT_GE(kinds.size(), 2);
  EXPECT_EQ(kinds[0], "tile");
  EXPECT_EQ(kinds[1], "fences");
}

}  // namespace
}  // namespace parity::testing
