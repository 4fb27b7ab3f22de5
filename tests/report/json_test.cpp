#include <cmath>
#include <limits>
#include <random>

#include "parity/formats.hpp"
#include "tests/report/records.hpp"
#include "tests/support.hpp"

namespace parity::testing {
namespace {

Record read_text(const std::string& text) {
  const TemporaryFolder folder;
  return read_record(folder.write("result.json", text));
}

std::string refusal_of(const std::string& text) {
  return refusal([&] { read_text(text); });
}

std::string file_with(const std::string& members) {
  return R"({"format": 1, "environment": {}, "results": [{"case": "a", "variant": "b", )" +
         members + "}]}";
}

Record full_record() {
  Result result = timed_result("a/b");
  result.label = "n=1000";
  result.swept = {"n"};
  result.seed = std::numeric_limits<std::uint64_t>::max();
  result.checked_against = "reference";
  result.notes = {"a note"};
  result.gate = Gate::inconclusive;
  result.causes = {"a spill"};
  BackendResult& cuda = result.backends["cuda"];
  cuda.memory_bytes = std::int64_t{1} << 40;
  cuda.dispatch_ms = 0.1 / 3;
  cuda.profile = Profile{{{"kernel", 2, {3, 1, 1}, {4, 1, 1}, 5, 6, 7, 0.75, 1.5}}, 8, 9, 10, 11};
  Record record = record_of({result, wrong_result("a/c")});
  record.environment = {"gpu", "9.0", "13.0", "12.8",   "4.7.1", "Cuda",    "gcc",
                        "cpu", 16,    "1.0",  "abc123", "date",  "command", true,
                        1,     2,     3,      4,        5};
  record.max_ratio = 1.03;
  record.notes = {"about the run"};
  return record;
}

TEST(ResultFile, KeepsAKindOfFindingThatItDoesNotKnow) {
  const Record first = read_text(file_with(R"("verdict": "identical", "findings": [
      {"kind": "from a later version", "effect": "doubt", "names": {"array": "u"}, "figures": {"count": 3}},
      {"kind": "one-sided copy"}])"));
  const std::vector<Finding> findings = read_text(to_json(first)).results.at(0).findings;
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].kind, FindingKind::unrecognised);
  EXPECT_EQ(findings[0].kind_name(), "from a later version");
  EXPECT_EQ(findings[0].effect, Effect::doubt);
  EXPECT_EQ(findings[0].names.at("array"), "u");
  EXPECT_EQ(findings[0].figures.at("count"), 3);
  EXPECT_EQ(findings[1].kind, FindingKind::one_sided_copy);
}

TEST(ResultFile, KeepsEveryField) {
  const Record written = full_record();
  const Record read = read_text(to_json(written));
  EXPECT_EQ(to_json(read), to_json(written));
  // A field that neither writer nor reader knew would pass the line above, but not these.
  for (const auto render : {to_table, to_csv, to_junit}) EXPECT_EQ(render(read), render(written));
  EXPECT_EQ(to_html({read}), to_html({written}));
  EXPECT_EQ(read.results[0].seed, written.results[0].seed);
  EXPECT_EQ(read.results[0].input_digest, "i1");
  EXPECT_EQ(read.results[0].operation_type, "fp32");
  EXPECT_EQ(read.results[0].swept, written.results[0].swept);
}

TEST(ResultFile, KeepsDistancesThatAreNotFinite) {
  Record record = record_of({wrong_result("a")});
  record.results[0].mismatches[0].max_absolute = std::numeric_limits<double>::infinity();
  record.results[0].mismatches[0].max_relative = std::numeric_limits<double>::quiet_NaN();
  const Mismatch read = read_text(to_json(record)).results[0].mismatches[0];
  EXPECT_TRUE(std::isinf(read.max_absolute));
  EXPECT_TRUE(std::isnan(read.max_relative));
}

TEST(ResultFile, WritesParametersAsNumbersOnlyWhereThatIsExact) {
  Record record = record_of({timed_result("a")});
  const Settings parameters{
      {"a", "12"},  {"b", "2.5"},   {"c", "true"}, {"d", "18446743979220271189"},
      {"e", "007"}, {"f", "1,2,3"}, {"g", "null"}, {"h", "[1]"},
      {"i", ""}};
  record.results[0].parameters = parameters;
  const std::string text = to_json(record);
  for (const char* part :
       {R"("a": 12,)", R"("b": 2.5,)", R"("c": true,)", R"("d": "1844)", R"("e": "007")"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_EQ(read_text(text).results[0].parameters, parameters);
}

TEST(ResultFile, LeavesOutTimesThatWereNotTaken) {
  const std::string text = to_json(record_of({wrong_result("a")}));
  for (const char* key : {"median_ms", "samples_ms", "\"ratio\"", "ceiling_share"}) {
    EXPECT_THAT(text, Not(HasSubstr(key)));
  }
}

TEST(ResultFile, OpensWithTheMinimumAndIgnoresUnknownKeys) {
  const Record record = read_text(R"({"format": 1, "extra": [1],
    "environment": {"gpu": null, "kokkos": "4.7.1", "commit": "c", "copy_gb_per_s": 3000},
    "results": [{"case": "stencil/f32", "variant": "tuned", "parameters": {"n": 8}, "verdict": "identical",
      "backends": {"cuda": {"digest": "d", "samples_ms": [1, 2, 9], "ceiling_share": 0.9}},
      "ratio": {"median": 1, "low": 0.9, "high": 1.1}}]})");
  EXPECT_EQ(record.results.at(0).backends.at("cuda").median_ms, 2);
  EXPECT_THAT(to_table(record), HasSubstr("[0.900, 1.100]"));
  EXPECT_THAT(to_html({record}), HasSubstr("stencil/f32"));
}

TEST(ResultFile, RefusesByNameAndPlace) {
  EXPECT_THAT(refusal_of("{\n\"format\": 1,\nx"),
              HasSubstr("result.json: not valid JSON: parse error at line 3"));
  EXPECT_THAT(refusal_of(""), HasSubstr("not valid JSON"));
  EXPECT_THAT(refusal_of("[1]"), HasSubstr("not a Parity result file"));
  EXPECT_THAT(refusal_of(R"({"format": 2})"), HasSubstr("format 2 is newer than format 1"));
  EXPECT_THAT(refusal_of(R"({"format": 1, "environment": {}})"), HasSubstr("has no \"results\""));
  EXPECT_THAT(refusal_of(std::string(1000000, '[')), HasSubstr("nested more than 32 levels"));
  EXPECT_THAT(refusal_of(file_with(R"("verdict": "fine")")),
              HasSubstr("results[0].verdict must be one of identical,"));
  EXPECT_THAT(
      refusal_of(
          file_with(R"("verdict": "identical", "backends": {"cuda": {"samples_ms": [1, -1]}})")),
      HasSubstr("results[0].backends.cuda.samples_ms[1] must be a number that is not negative"));
  EXPECT_THAT(refusal_of(file_with(R"("verdict": "identical", "seed": 1e99)")),
              HasSubstr("results[0].seed must be a whole number"));
}

TEST(ResultFile, BracketsInStringsAreNotNesting) {
  Record record = record_of({});
  record.notes = {"\"" + std::string(100, '[') + "\\"};
  EXPECT_EQ(read_text(to_json(record)).notes, record.notes);
}

TEST(ResultFile, ADamagedFileIsRefusedOrShown) {
  const std::string whole = to_json(full_record());
  const std::vector<std::string> scraps{"", "0", "1e308", "1e-320", "null", "[]", "{}", "\"\xff\""};
  std::mt19937 random(1);
  int shown = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string text = whole;
    const std::size_t colon = text.find(": ", random() % text.rfind(": ")) + 2;
    text.replace(colon, text.find_first_of(",\n", colon) - colon, scraps[random() % scraps.size()]);
    try {
      const Record record = read_text(text);
      EXPECT_THAT(to_table(record), HasSubstr("2 results"));
      EXPECT_THAT(to_ratio_svg({record}), Not(HasSubstr("nan")));
      ++shown;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("result.json: "));
    }
  }
  EXPECT_GT(shown, 0);
}

}  // namespace
}  // namespace parity::testing
