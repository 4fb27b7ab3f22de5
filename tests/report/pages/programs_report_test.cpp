#include <cmath>

#include "parity/error.hpp"
#include "parity/formats.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "tests/report/records.hpp"

namespace parity::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::StartsWith;

Site site_at(const Both<std::string>& kernel, const Both<std::int64_t>& launch,
             const Both<std::string>& array, double distance) {
  Site site;
  site.kernel = kernel;
  site.launch = launch;
  site.array = array;
  site.distance = distance;
  return site;
}

/// B rounds differently in `push`, goes wrong in `mix`, and loses 6 ms in `limit` and 2 in copies.
Result two_programs() {
  ProgramComparison programs;
  programs.contestants = {"A", "B"};
  programs.commands = {"./original", "./port"};
  programs.divergence.first = site_at({"push", "push"}, {3, 5}, {"v", "v"}, 1.1e-16);
  Site culprit = site_at({"stir", "mix"}, {40, 52}, {"d", "rho"}, 3e-4);
  culprit.confirmed = true;
  programs.divergence.suspect = culprit;
  programs.divergence.culprits = {culprit};
  programs.divergence.furthest = site_at({"stir", "mix"}, {78, 58}, {"d", "rho"}, 4e-3);
  programs.coverage.arrays = 3;
  programs.coverage.exit_codes = 1;
  programs.coverage.differing = 2;
  programs.kernels = {{{{{"dt", "dt_finish"}, {"limit"}}}, {40, 20}, {1, 7}},
                      {{{{"stir"}, {"mix"}}}, {20, 20}, {4, 5}},
                      {{{{"push"}, {"push"}}}, {20, 20}, {3, 2}}};
  programs.outside = {{{{{"copies"}, {"copies"}}}, {}, {2, 4}}};
  const auto add_array = [&](const char* a, const char* b, double distance) {
    ArrayHistory& array = programs.arrays.emplace_back();
    array.names = {a, b};
    array.last_distance = distance;
    array.is_result = !array.names[0].empty();
    array.differs = distance != 0;
  };
  add_array("v", "v", 2e-5);
  add_array("d", "rho", 4e-3);
  add_array("x", "x", 0);
  add_array("", "scratch", 0);

  Result result;
  result.name = "programs";
  result.variant = "traced";
  result.baseline = "A";
  result.verdict = Verdict::differs;
  result.backends = {{"A", timed_side(10)}, {"B", timed_side(18)}};
  result.ratio = Interval{1.8, 1.7, 1.9};
  result.programs = programs;
  result.findings.push_back({FindingKind::result_differs, Effect::fault, {{"array", "rho"}}});
  return result;
}

Result without_culprit() {
  Result result = two_programs();
  result.programs->divergence.suspect.reset();
  result.programs->divergence.culprits.clear();
  return result;
}

std::string lead_sentence(const Result& result, std::size_t which) {
  return report::three_sentences(result).at(which);
}

TEST(ProgramsReport, LeadsWithThreeSentences) {
  const Record record = record_of({two_programs()});
  EXPECT_THAT(
      to_table(record),
      StartsWith(
          "The programs differ in 2 of 4 results: rho by up to 4.0e-03, last written by mix.\n"
          "The culprit, confirmed in lockstep, is mix (stir in A), at B's launch 52, where rho "
          "differs by 3.0e-04.\n"
          "B takes 1.80 times A's time (18.0 ms against 10.0): it loses 6.00 ms in kernels, "
          "most in limit (6.00), and loses 2.00 ms outside kernels, most in copies (2.00).\n"));
  EXPECT_THAT(to_table(record), HasSubstr("Only in B: scratch"));
  EXPECT_THAT(to_markdown(record), HasSubstr("| culprit | A | stir | 40 | d | 3.0e-04 |"));
}

TEST(ProgramsReport, OffersToAcceptRoundingOnlyIfLockstepShowedIt) {
  EXPECT_THAT(to_table(record_of({two_programs()})), Not(HasSubstr("--accept-rounding")));
  Result result = without_culprit();
  EXPECT_THAT(to_table(record_of({result})), Not(HasSubstr("--accept-rounding")));
  result.programs->divergence.rounding_only = true;
  result.programs->divergence.own_errors = {{"push", 1.1e-16, 1e-15}};
  EXPECT_EQ(lead_sentence(result, 0),
            "The programs differ by rounding alone: in lockstep, all 4 results (3 arrays and the "
            "exit code) are the same. The most that any kernel adds is 1.1e-16, in push. "
            "--accept-rounding passes them.");
  EXPECT_EQ(lead_sentence(result, 1),
            "Their bits first differ in push, at B's launch 5, where v differs by 1.1e-16.");
}

TEST(ProgramsReport, SaysThatASuspectIsUnconfirmed) {
  Result result = two_programs();
  result.programs->divergence.culprits[0].confirmed = false;
  EXPECT_THAT(lead_sentence(result, 1), StartsWith("An unconfirmed suspect is mix"));
}

TEST(ProgramsReport, AgreementSaysWhatItLeavesOut) {
  Result result = without_culprit();
  result.verdict = Verdict::identical;
  result.findings.clear();
  result.programs->arrays[0].ignored = result.programs->arrays[1].ignored = true;
  result.programs->coverage.arrays = 1;
  result.programs->coverage.differing = 0;
  EXPECT_EQ(lead_sentence(result, 0),
            "The programs give the same bits, in all 2 results (1 array and the exit code; 2 "
            "arrays ignored).");
  result.verdict = Verdict::cannot_tell;
  result.findings.push_back(
      {FindingKind::untraced, Effect::doubt, {{"program", "B"}, {"what", "managed memory"}}});
  EXPECT_THAT(lead_sentence(result, 0),
              StartsWith("Cannot tell. Parity cannot see all that B does: managed memory."));
}

TEST(ProgramsReport, NamesTheFirstNanAndItsRank) {
  Result result = two_programs();
  result.programs->ranks = 4;
  result.programs->divergence.first_nan = site_at({"", "root"}, {-1, 70}, {"", "c"}, HUGE_VAL);
  result.programs->divergence.first_nan->rank = 3;
  EXPECT_THAT(lead_sentence(result, 1),
              HasSubstr("NaN comes from root, at B's launch 70 on rank 3"));
  EXPECT_THAT(to_table(record_of({result})), ContainsRegex("first NaN +3 +A +- +- +- +NaN"));
}

TEST(ProgramsReport, ExplainsNoGapThatIsNotThere) {
  Result result = two_programs();
  result.ratio = Interval{1.8, 0.9, 2.5};
  EXPECT_THAT(lead_sentence(result, 2), HasSubstr("within the scatter"));
  EXPECT_THAT(to_table(record_of({result})), Not(HasSubstr("%")));
  result.ratio.reset();
  result.programs->outside[0].ms = {10, 4};
  EXPECT_THAT(lead_sentence(result, 2), HasSubstr("no gap to explain"));
  EXPECT_THAT(to_table(record_of({result})), Not(HasSubstr("%")));
  result.programs->outside[0].ms = {20, 4};
  EXPECT_THAT(lead_sentence(result, 2), HasSubstr("gains 16.0 ms outside kernels, most in copies"));
}

TEST(ProgramsReport, PutsNoTimesBesideARatioThatTheyContradict) {
  Result result = two_programs();
  result.programs->outside[0].ms = {10, 4};
  result.ratio = Interval{0.79, 0.65, 1.14};
  EXPECT_EQ(lead_sentence(result, 2),
            "B takes 0.79 times A's time (between 0.65 and 1.14), a gap within the scatter of the "
            "runs.");
}

TEST(ProgramsReport, BlamesNoKernelForAGapBetweenAFewRunsThatOverlap) {
  Result result = two_programs();
  result.ratio.reset();
  result.backends["A"].samples_ms = {9, 10, 17};
  result.backends["B"].samples_ms = {16, 18, 19};
  EXPECT_THAT(lead_sentence(result, 2), HasSubstr("in only 3 runs), a gap within the scatter"));
  result.backends["A"].samples_ms = {9, 10, 11};
  EXPECT_THAT(lead_sentence(result, 2), HasSubstr("in only 3 runs): it loses"));
}

TEST(ProgramsReport, DoesNotCallALargeDifferenceRoundingForWantOfASuspect) {
  const Result result = without_culprit();
  EXPECT_THAT(lead_sentence(result, 1),
              HasSubstr("which kernel is to blame, if any, is not known"));
  EXPECT_THAT(to_table(record_of({result})), Not(HasSubstr("rounding")));
}

TEST(ProgramsReport, NamesTheSlowestKernelAlsoWhenTheHostLosesMore) {
  Result result = two_programs();
  result.programs->outside = {{{{{"host"}, {"host"}}}, {}, {2, 22}}};
  result.ratio.reset();
  result.backends["B"].samples_ms = {36};
  EXPECT_THAT(lead_sentence(result, 2),
              HasSubstr("in a single run): it loses 6.00 ms in kernels, most in limit (6.00), and "
                        "loses 20.0 ms outside kernels, most on the host"));
}

TEST(ProgramsReport, CallsAnArrayByItsLabelFromEitherSide) {
  EXPECT_EQ(array_name({"rho", "array#3"}), "rho");
  EXPECT_EQ(array_name({"array#3", "rho"}), "rho");
  EXPECT_EQ(array_name({"array#3", "array#5"}), "array#5");
}

TEST(ProgramsReport, GivesNoDistanceToANan) {
  Mismatch mismatch;
  mismatch.max_ulps = UINT64_MAX;
  EXPECT_THAT(describe(mismatch), HasSubstr("ULPs"));
  mismatch.max_absolute = HUGE_VAL;
  EXPECT_THAT(describe(mismatch), HasSubstr("a NaN against a number"));
}

TEST(ProgramsReport, GivesIntegersNoUlps) {
  Mismatch mismatch;
  mismatch.max_ulps = 18;
  mismatch.max_absolute = 18;
  mismatch.pattern.emplace().large = 1;
  EXPECT_THAT(describe(mismatch), HasSubstr("largest distance: absolute 18,"));
}

TEST(ProgramsReport, ManyKernelsFitAScreenAndStillAddUp) {
  Result result = two_programs();
  for (int i = 0; i < 200; ++i) {
    const std::string name = concat('k', i, std::string(300, 'k'));
    result.programs->kernels.push_back({{{{name}, {name}}}, {1, 1}, {0.02, i == 9 ? 0.52 : 0.02}});
    result.programs->arrays.push_back(result.programs->arrays[i % 4]);
  }
  double lost = 0;
  for (const auto& line : report::account_of(result, 5).parts) lost += line.lost();
  EXPECT_NEAR(lost, 8.5, 1e-9);
  const std::string table = to_table(record_of({result}));
  EXPECT_LE(occurrences(table, "\n"), 36);
  EXPECT_THAT(table, HasSubstr("k9kkk"));
  EXPECT_THAT(table, HasSubstr("the other 198"));
  EXPECT_THAT(table, ContainsRegex("all kernels +280 +260 +12.00 +18.50 +\\+6.50 +76%"));
  EXPECT_THAT(table, ContainsRegex("the whole run +14.00 +22.50 +\\+8.50 +100%"));
}

TEST(ProgramsReport, ShowsAFailureWithItsLastLines) {
  Result result = two_programs();
  result.verdict = Verdict::failed;
  result.programs = ProgramComparison{};
  result.findings.clear();
  result.findings.push_back({FindingKind::program_failed,
                             Effect::fault,
                             {{"program", "B"}, {"command", "./port"}, {"output", "one\ntwo\n"}},
                             {{"signal", 11}}});
  EXPECT_THAT(report::three_sentences(result),
              ::testing::ElementsAre("The comparison is incomplete: B failed."));
  const Record record = record_of({result});
  for (const std::string& text :
       {to_table(record), to_markdown(record), to_junit(record), to_html({record})}) {
    EXPECT_THAT(text, HasSubstr("signal 11"));
    EXPECT_THAT(text, HasSubstr("\none\ntwo\n"));
  }
  EXPECT_THAT(to_junit(record), HasSubstr("<error "));
}

TEST(ProgramsReport, JunitFailsWithTheSuspectOrTheGate) {
  Record record = record_of({two_programs()});
  EXPECT_THAT(to_junit(record), ContainsRegex("<failure type=\"differs\" message=\"[^\"]*is mix"));
  Result& result = record.results[0];
  result.verdict = Verdict::within_tolerance;
  EXPECT_THAT(to_junit(record), Not(HasSubstr("<failure")));
  record.max_ratio = 1.1;
  result.ratio = Interval{1.8, 1.7, 1.9};
  result.gate = Gate::failed;
  EXPECT_THAT(to_junit(record),
              ContainsRegex("<failure type=\"too slow\" message=\"[^\"]*in limit"));
  EXPECT_THAT(to_table(record), HasSubstr("[1.700, 1.900] lies above 1.1"));
}

TEST(ProgramsReport, CsvHasTheSitesAndALineForEachShare) {
  const std::string csv = to_csv(record_of({two_programs(), timed_result("a/b")}));
  EXPECT_THAT(csv, HasSubstr(",stir,mix,40,52,d,rho,0.0003,0,"));
  EXPECT_THAT(csv, HasSubstr(",kernel,dt + dt_finish,limit,40,20,1,7,"));
  EXPECT_THAT(csv, HasSubstr(",outside kernels,copies,copies,0,0,2,4,"));
  EXPECT_EQ(occurrences(csv, "\n"), 7);
  EXPECT_EQ(occurrences(csv, ","), 7 * occurrences(csv.substr(0, csv.find('\n')), ","));
  EXPECT_THAT(to_csv(record_of({timed_result("a/b")})), Not(HasSubstr("suspect")));
}

TEST(ProgramsReport, StandsBesideOtherRows) {
  const Record record = record_of({timed_result("a/b"), two_programs()});
  for (const std::string& text : {to_table(record), to_html({record})}) {
    EXPECT_THAT(text, HasSubstr("in lockstep, is mix"));
    EXPECT_THAT(text, HasSubstr("[1.240, 1.260]"));
  }
}

TEST(ProgramsReport, LabelsStayText) {
  const std::string label = "=<b>|*x*\x1b[2J\n\"\xff";
  Result result = two_programs();
  ProgramComparison& programs = *result.programs;
  programs.commands[1] = programs.kernels[0].names[1][0] = programs.arrays[1].names[1] = label;
  programs.divergence.suspect->kernel[1] = programs.divergence.suspect->array[1] = label;
  programs.divergence.culprits = {*programs.divergence.suspect};
  programs.arrays[1].launches = {40};
  programs.arrays[1].distances = {3e-4};
  result.findings.push_back({FindingKind::reordered, Effect::doubt, {{"array", label}}});
  const Record record = record_of({result});
  for (const std::string& text : {to_markdown(record), to_junit(record), to_html({record})}) {
    EXPECT_THAT(text, HasSubstr("=&lt;b&gt;"));
    EXPECT_THAT(text, Not(HasSubstr("<b>")));
  }
  for (const std::string& text : {to_table(record), to_markdown(record), to_junit(record),
                                  to_html({record}), to_csv(record)}) {
    EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos);
  }
  EXPECT_THAT(to_markdown(record), Not(HasSubstr("|*x*")));
  EXPECT_EQ(occurrences(to_table(record), "\n\""), 0);
  EXPECT_EQ(occurrences(to_csv(record), ",\"'=<b>|*x*?[2J \"\""), 3);
}

}  // namespace
}  // namespace parity::testing
