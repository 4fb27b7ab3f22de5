#include "parity/formats.hpp"

#include "tests/report/records.hpp"

namespace parity::testing {
namespace {

using ::testing::ContainsRegex;

Result gated(const std::string& name, Gate gate) {
  Result result = timed_result(name);
  result.gate = result.backends["kokkos"].gate = gate;
  return result;
}

TEST(ReportTable, ShowsVerdictTimesRatioNoiseAndCeiling) {
  EXPECT_THAT(
      to_table(record_of({timed_result("a/b")})),
      ContainsRegex(
          R"(a/b +tuned +identical +2.000 +2.500 +1.250 +\[1.240, 1.260\] +0.4% +95% / 76% of copy)"));
}

TEST(ReportTable, MarksTheWallClockAndShowsDispatchWhereItMatters) {
  Record record = record_of({timed_result("a/b")});
  EXPECT_THAT(to_table(record), Not(HasSubstr("wall clock")));
  EXPECT_THAT(to_table(record), Not(HasSubstr("launch call")));
  record.results[0].backends["kokkos"].dispatch_ms = 0.75;
  EXPECT_THAT(to_table(record), HasSubstr("750.00"));
  record.results[0].backends["cuda"].timer = "wall clock";
  EXPECT_THAT(to_table(record), HasSubstr("*2.000"));
}

TEST(ReportTable, CountsPassingEdgesAndShowsFailuresInFull) {
  std::vector<Result> results{wrong_result("a/wrong")};
  for (int n = 0; n < 200; ++n) results.push_back(untimed_result("a/edge", concat("n=", n)));
  const std::string table = to_table(record_of(results));
  EXPECT_LT(occurrences(table, "\n"), 25);
  for (const char* part :
       {"a, 200 cases", "output 'y': cuda and kokkos differ in 3 of 100 elements\n", "index [4, 7]",
        "1.5 (0x3fc00000)", "1.75 (0x3fe00000)", "2097152 ULPs", "nearer the reference: cuda",
        "wrote past the end", "replay: parity check a/wrong",
        "201 results: 200 identical, 1 differs"}) {
    EXPECT_THAT(table, HasSubstr(part));
  }
}

TEST(ReportTable, SaysWhatToDoWhenTheGateIsInconclusive) {
  Record record = record_of({gated("a/slow", Gate::failed)});
  record.max_ratio = 1.2;
  EXPECT_THAT(
      to_table(record),
      HasSubstr("a/slow tuned: too slow: the whole interval [1.240, 1.260] lies above 1.2"));
  EXPECT_THAT(to_table(record), Not(HasSubstr("--max-seconds")));
  record.results = {gated("a/slow", Gate::inconclusive)};
  EXPECT_THAT(to_table(record), HasSubstr("--max-seconds"));
  record.results = {untimed_result("a/b", "")};
  EXPECT_THAT(to_table(record), HasSubstr("Not applied"));
}

TEST(ReportTable, SaysWhyAnIntervalUnderTheLimitIsInconclusive) {
  Record record = record_of({gated("a/shared", Gate::inconclusive)});
  record.max_ratio = 1.25;
  EXPECT_THAT(to_table(record), HasSubstr("[1.240, 1.260] straddles 1.25"));
  record.max_ratio = 1.5;
  record.results[0].findings.push_back({FindingKind::shared_gpu, Effect::doubt});
  EXPECT_THAT(to_table(record), HasSubstr("[1.240, 1.260] is within the limit, but the times are "
                                          "in doubt (shared GPU)"));
}

TEST(ReportTable, PutsTwinKernelsTogetherAndNamesTheCause) {
  Result result = timed_result("a/b");
  for (auto& [name, backend] : result.backends) {
    backend.profile.emplace().kernels.resize(2);
    backend.profile->kernels[0].name = name + "_load";
    backend.profile->kernels[1].name = name + "_store";
  }
  result.causes = {"it spills"};
  EXPECT_THAT(to_table(record_of({result})),
              ContainsRegex("cuda_load.*kokkos_load.*cuda_store.*kokkos_store.*Why: it spills"));
}

TEST(ReportJunit, TellsFailuresFromErrorsAndPassesTheInconclusive) {
  Result crashed = untimed_result("b/crashed", "");
  crashed.verdict = Verdict::failed;
  const std::string xml = to_junit(
      record_of({timed_result("a/fine"), gated("a/slow", Gate::failed),
                 gated("a/unsure", Gate::inconclusive), wrong_result("b/wrong"), crashed}));
  EXPECT_THAT(xml, HasSubstr(R"(<testsuites name="parity" tests="5" failures="2" errors="1")"));
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="a" tests="3" failures="1" errors="0")"));
  EXPECT_EQ(occurrences(xml, "<failure "), 2);
  EXPECT_EQ(occurrences(xml, "<error "), 1);
  EXPECT_THAT(xml, HasSubstr("1.75 (0x3fe00000)"));
}

TEST(ReportCsv, HasARowForEachResultWithTheSameColumns) {
  const std::string csv = to_csv(record_of({timed_result("a/b"), wrong_result("a/c")}));
  EXPECT_THAT(csv, ::testing::StartsWith("case,variant,label,verdict,cuda_ms,kokkos_ms,ratio,"));
  EXPECT_THAT(csv, HasSubstr("\na/b,tuned,,identical,2,2.5,1.25,1.24,1.26,"));
  EXPECT_THAT(csv, HasSubstr("\na/c,direct,,differs,,,,"));
  EXPECT_EQ(occurrences(csv, ","), 3 * occurrences(to_csv({}), ","));
}

TEST(ReportCsv, KeepsTextFromBecomingAFormula) {
  for (const std::string text : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"}) {
    EXPECT_THAT(to_csv(record_of({timed_result(text)})), HasSubstr("\n'" + text + ",tuned"));
  }
  EXPECT_THAT(to_csv(record_of({timed_result("a,\"b\"\nc")})),
              HasSubstr("\n\"a,\"\"b\"\" c\",tuned"));
}

TEST(ReportBenchmark, HasARowInNanosecondsForEachRepetition) {
  const std::string json = to_benchmark_json(record_of({timed_result("a/b"), wrong_result("a/c")}));
  EXPECT_EQ(occurrences(json, R"("name": "a/b/tuned/kokkos",)"), 21);
  EXPECT_THAT(json, HasSubstr(R"("real_time": 2500000.0)"));
  EXPECT_THAT(json, Not(HasSubstr("a/c")));
}

TEST(ReportFormats, UsersTextStaysText) {
  const std::string text = "<b>&\"{{answer}}|```\x1b[2J\xff";
  Result timed = timed_result(text);
  timed.variant = timed.label = text;
  timed.notes = timed.causes = {text};
  Record record = record_of({timed, wrong_result(text)}, text);
  record.environment.command = text;
  for (const std::string& markup : {to_junit(record), to_html({record}), to_ratio_svg({record})}) {
    EXPECT_THAT(markup, Not(HasSubstr("<b>")));
    EXPECT_THAT(markup, HasSubstr("&lt;b&gt;&amp;&quot;{{answer}}|```?[2J\uFFFD"));
  }
  for (const auto render : {to_table, to_markdown, to_csv, to_json, to_benchmark_json}) {
    EXPECT_EQ(render(record).find_first_of("\x1b\xff"), std::string::npos);
  }
  EXPECT_THAT(to_markdown(record), HasSubstr(R"(| &lt;b&gt;&amp;"{{answer}}\|\`\`\`)"));
  EXPECT_THAT(to_markdown(record), HasSubstr("\n````text\n"));
}

TEST(ReportPage, ComputesItsAnswerFromTheData) {
  Record record = record_of({timed_result("a/b", 1, 1), timed_result("a/c", 1, 4)});
  EXPECT_THAT(to_html({record}), HasSubstr("same bytes as CUDA in all 2 results"));
  EXPECT_THAT(to_html({record}),
              ContainsRegex(R"(takes 2.000 times .* \(at worst 4.000, on a/c\))"));
  record.results[0].verdict = Verdict::within_tolerance;
  EXPECT_THAT(to_html({record}), Not(HasSubstr("same bytes")));
  record.results.push_back(wrong_result("a/d"));
  EXPECT_THAT(to_html({record}), HasSubstr("1 of 3 results did not pass"));
  EXPECT_THAT(to_html({}), HasSubstr("There are no results."));
}

TEST(ReportPage, SaysFromWhatSizeASweepStaysLevel) {
  std::vector<Result> sweep;
  for (const auto& [n, ms] : {std::pair(1000, 1.0), {10, 1.0}, {100, 1.5}, {10000, 1.01}}) {
    Result& result = sweep.emplace_back(timed_result("a/b", 1, ms));
    result.label = concat("n=", n);
    result.parameters["n"] = concat(n);
    result.swept = {"n"};
  }
  EXPECT_THAT(to_html({record_of(sweep)}), HasSubstr("at most 3% from n = 1000."));
}

TEST(ReportMerge, JoinsAJobArrayAndKeepsTitlesApart) {
  const Record merged = merge(
      {record_of({timed_result("a/b")}), record_of({timed_result("a/c"), timed_result("a/b")})});
  ASSERT_EQ(merged.results.size(), 3U);
  EXPECT_EQ(merged.results[1].title(), "a/c tuned");
  EXPECT_EQ(merged.results[2].title(), "a/b [run 2] tuned");
  EXPECT_EQ(merged.environment.gpu, "Card A");
  EXPECT_EQ(merged.environment.copy_gb_per_s, 4200);
}

TEST(ReportMerge, NamesTheCardOfEachRowIfTheyDiffer) {
  const Record merged =
      merge({record_of({timed_result("a/b")}), record_of({timed_result("a/b")}, "Card B")});
  EXPECT_EQ(merged.results.at(1).label, "Card B, Kokkos 4.7.1");
  EXPECT_EQ(merged.environment.gpu, "Card A | Card B");
  EXPECT_EQ(merged.environment.copy_gb_per_s, 0);
}

}  // namespace
}  // namespace parity::testing
