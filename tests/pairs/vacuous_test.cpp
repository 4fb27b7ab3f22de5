// Checks that a kernel which does nothing would pass.
#include <gmock/gmock.h>

#include <cmath>

#include "parity/formats.hpp"
#include "parity/gtest.hpp"
#include "tests/pairs/fake_pair.hpp"

namespace parity::testing {
namespace {

using ::testing::HasSubstr;

Catalogue adding(float step, std::optional<Tolerance> tolerance = std::nullopt) {
  Pair pair("twice", {{"n", 100}});
  pair.in_place<float>("x", {"n"}, 1, 2, tolerance);
  pair.cuda = pair.kokkos = [step](Workspace& workspace) -> Launch {
    return [step, x = workspace.in_place<float>("x")] {
      for (std::int64_t i = 1; i < x.size; ++i) x.data[i] += step;
    };
  };
  return fake_catalogue(pair);
}

void expect_vacuous(const Record& record, FindingKind kind) {
  const Result& row = record.results.at(0);
  EXPECT_TRUE(row.vacuous);
  EXPECT_NE(row.find(kind), nullptr) << name_of(kind);
  EXPECT_EQ(exit_code(record), Exit::agreed);
  EXPECT_EQ(exit_code(record, true), Exit::not_shown);
  EXPECT_THAT(to_table(record), ::testing::EndsWith("Not shown: 1 result is vacuous\n"));
  EXPECT_THAT(to_markdown(record), HasSubstr(" (vacuous) |"));
  EXPECT_THAT(to_html({record}), HasSubstr("(1 vacuous)"));
  EXPECT_THAT(to_json(record), HasSubstr("\"vacuous\": true"));
  EXPECT_THAT(to_csv(record), HasSubstr(",original,true,"));
  EXPECT_THAT(to_junit(record), HasSubstr("<skipped type=\"not shown\" message=\"vacuous\""));
}

TEST(Vacuous, AnArrayThatNeitherSideChanged) {
  expect_vacuous(check(adding(0), fake_request()), FindingKind::unchanged);
  EXPECT_TRUE(agrees(adding(0), fake_request()));
  EXPECT_FALSE(agrees(adding(0), fake_request(), true));
  EXPECT_THAT(to_benchmark_json(compare(adding(0), fake_request())), HasSubstr("vacuous"));
}

TEST(Vacuous, AnUpdateWithinTheTolerance) {
  const Tolerance loose{0, 1e-3, 0};
  expect_vacuous(check(adding(1e-4F, loose), fake_request()),
                 FindingKind::changed_within_tolerance);
  EXPECT_EQ(exit_code(check(adding(1e-2F, loose), fake_request()), true), Exit::agreed);
}

TEST(Vacuous, OutputsThatAreAllNan) {
  Pair pair = twice_pair([](const float*, float* y, std::int64_t n) { std::fill_n(y, n, NAN); });
  pair.cuda = pair.kokkos;
  expect_vacuous(check(fake_catalogue(pair), fake_request()), FindingKind::all_nan);
  EXPECT_FALSE(check(adding(NAN), fake_request()).results.at(0).vacuous);
}

TEST(Vacuous, OutputsThatAreEmptyOrWhollyMasked) {
  Request request = fake_request();
  request.settings = {{"n", "0"}};
  Pair pair = twice_pair(twice);
  expect_vacuous(check(fake_catalogue(pair), request), FindingKind::nothing_to_compare);
  pair.region("y", {{"n", "n"}});
  expect_vacuous(check(fake_catalogue(pair), fake_request()), FindingKind::nothing_to_compare);
}

TEST(Vacuous, NotAnEdgeThatHasNothingToDo) {
  Request request = fake_request();
  request.names = {"twice"};
  const Record record = check(adding(1), request);
  EXPECT_EQ(record.results.at(1).label, "n=1");
  EXPECT_EQ(exit_code(record, true), Exit::agreed);
}

TEST(Strict, AnUnverifiedRowIsNotShownAndAFailureComesFirst) {
  Record record = check(adding(1), fake_request({"port"}));
  EXPECT_EQ(exit_code(record), Exit::agreed);
  EXPECT_EQ(exit_code(record, true), Exit::not_shown);
  EXPECT_THAT(to_junit(record), HasSubstr("skipped=\"1\""));
  record.results.emplace_back().verdict = Verdict::differs;
  EXPECT_EQ(exit_code(record, true), Exit::differs);
}

}  // namespace
}  // namespace parity::testing
