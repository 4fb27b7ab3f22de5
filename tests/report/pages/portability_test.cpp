#include "report/portability.hpp"

#include "parity/formats.hpp"
#include "tests/report/records.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;

report::Section measure_over(const std::vector<Record>& records) {
  return report::portability(report::by_setup(records));
}

TEST(Portability, IsTheHarmonicMeanOfEfficiencies) {
  const std::vector<Record> records{record_of({timed_result("a/b", 2, 4)}),
                                    record_of({timed_result("a/b", 5, 4)}, "Card B")};
  // CUDA reaches 1 and 0.8, and Kokkos 0.5 and 1.
  EXPECT_THAT(measure_over(records).grid.rows, ElementsAre(ElementsAre("a/b", "0.889", "0.667")));
  EXPECT_THAT(to_html(records), HasSubstr("0.667"));
  EXPECT_TRUE(measure_over({records[0]}).empty());
}

TEST(Portability, IsZeroForWhatDoesNotRunEverywhere) {
  Result result = timed_result("a/b", 2, 4);
  result.backends["kokkos-host"] = timed_side(90);
  EXPECT_THAT(measure_over({record_of({result})}).grid.rows,
              ElementsAre(ElementsAre("a/b", "0.000", "0.667")));
}

TEST(Portability, AnyContestantOnTheHostIsOnAnotherPlatform) {
  Result result = timed_result("a/b", 2, 4);
  result.backends["openmp"] = timed_side(90);
  result.backends["openmp"].processor = "host";
  EXPECT_THAT(measure_over({record_of({result})}).grid.rows,
              ElementsAre(ElementsAre("a/b", "0.000", "0.000", "0.000")));
}

TEST(Portability, NeverComparesOtherSizes) {
  Result larger = timed_result("a/b");
  larger.parameters = {{"n", "2000"}};
  const report::Section section =
      measure_over({record_of({timed_result("a/b")}), record_of({larger}, "Card B")});
  EXPECT_TRUE(section.grid.rows.empty());
  EXPECT_THAT(section.lines, ElementsAre(HasSubstr("2 problems")));
  EXPECT_THAT(
      measure_over({record_of({timed_result("a/b"), larger}), record_of({larger}, "Card B")})
          .grid.rows,
      ElementsAre(::testing::Contains("a/b n=2000")));
}

TEST(Portability, CsvHasOneLineForEachPassingTime) {
  Result wrong = timed_result("a/wrong");
  wrong.verdict = Verdict::differs;
  EXPECT_EQ(to_p3({record_of({timed_result("=a/b", 2, 2.5), wrong}),
                   record_of({timed_result("=a/b", 3, 2.25)})}),
            "problem,application,platform,fom,date\n"
            "'=a/b n=1000,cuda tuned,\"Card A, Kokkos 4.7.1\",2,\n"
            "'=a/b n=1000,kokkos tuned,\"Card A, Kokkos 4.7.1\",2.25,\n");
}

}  // namespace
}  // namespace parity::testing
