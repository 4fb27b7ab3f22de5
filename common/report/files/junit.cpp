#include <numeric>

#include "parity/formats.hpp"
#include "report/markup.hpp"
#include "report/programs/views.hpp"
#include "report/text/findings.hpp"
#include "report/text/sections.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr const char* file_template = R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="parity" {{{totals}}}>
{{{suites}}}</testsuites>
)";

constexpr const char* suite_template = R"(  <testsuite name="{{name}}" {{{totals}}}>
    <properties>
{{{properties}}}    </properties>
{{{cases}}}    <system-out>{{notes}}</system-out>
  </testsuite>
)";

constexpr const char* property_template = R"(      <property name="{{name}}" value="{{value}}"/>
)";

constexpr const char* case_template =
    R"(    <testcase classname="{{suite}}" name="{{name}}" time="{{time}}">
{{#tag}}
      <{{tag}} type="{{type}}" message="{{message}}">{{details}}</{{tag}}>
{{/tag}}
      <system-out>{{summary}}</system-out>
    </testcase>
)";

struct TestCase {
  std::string suite;
  std::string name;
  double seconds = 0;  ///< spent in timed launches
  std::string tag;     ///< "error", "failure", "skipped", or empty for green
  std::string type;
  std::string message;
  std::string details;
  std::string summary;
};
using TestCases = std::vector<TestCase>;

std::string totals_of(const TestCases& cases) {
  std::map<std::string, int> counts;
  double seconds = 0;
  for (const TestCase& one : cases) {
    ++counts[one.tag];
    seconds += one.seconds;
  }
  return concat("tests=\"", cases.size(), "\" failures=\"", counts["failure"], "\" errors=\"",
                counts["error"], "\" time=\"", fixed(seconds, 3), "\" skipped=\"",
                counts["skipped"], '"');
}

TestCase test_case(const Record& record, const Result& result) {
  TestCase made;
  made.suite = scenario_of(result);
  made.name = result.title();
  std::vector<std::string> summary{marked_verdict(result)};
  if (!result.checked_against.empty()) {
    summary.push_back("checked against " + result.checked_against);
  }
  for (const std::string& name : timed_backend_names({&result})) {
    const BackendResult& own = result.backends.at(name);
    summary.push_back(concat(name, " ", significant(own.median_ms), " ms"));
    made.seconds += std::accumulate(own.samples_ms.begin(), own.samples_ms.end(), 0.0) / 1e3;
  }
  for (const Race& race : races_of(result)) {
    summary.push_back(concat(in_prose(race.contestant), " / ", in_prose(result.baseline), ' ',
                             with_bounds(race.ratio)));
    if (race.gate > Gate::passed) summary.push_back(gate_finding(race, record.max_ratio));
    if (race.gate == Gate::failed) made.message = summary.back();
  }
  if (result.gate == Gate::inconclusive) summary.emplace_back(inconclusive_advice);
  summary.insert(summary.end(), result.causes.begin(), result.causes.end());
  summary.insert(summary.end(), result.notes.begin(), result.notes.end());
  made.details = made.summary = join(summary, "\n");

  const std::vector<NotShown> open = not_shown(record, result);
  if (!passes(result.verdict)) {
    made.tag = result.verdict >= Verdict::cannot_tell ? "error" : "failure";
    made.type = made.message = name_of(result.verdict);
    made.details = describe_failure(result);
  } else if (result.gate == Gate::failed) {
    made.tag = "failure";
    made.type = "too slow";
  } else if (!open.empty()) {
    made.tag = "skipped";
    made.type = "not shown";
    made.message = words_for(open.front());
  }
  if (result.programs) {
    made.details = made.summary = render_text(program_report(record, result));
    if (made.tag != "skipped") made.message = join(three_sentences(result), " ");
  }
  return made;
}

TestCases test_cases(const Record& record) {
  TestCases cases;
  for (const Result& result : record.results) cases.push_back(test_case(record, result));
  const auto add_error = [&](const char* name, const char* message) {
    cases.push_back({"parity", name, 0, "error", "failed", message, join(record.notes, "\n"), ""});
  };
  if (record.incomplete) {
    add_error("the whole run", "the run is incomplete");
  } else if (gate_is_blind(record)) {
    add_error("the speed gate", "nothing was gated");
  }
  return cases;
}

}  // namespace
}  // namespace parity::report

std::string parity::to_junit(const Record& record) {
  using namespace report;
  std::string properties;
  for (const auto& [name, value] : setup_of(record.environment)) {
    if (!value.empty()) properties += fill(property_template, {{"name", name}, {"value", value}});
  }
  const TestCases all = test_cases(record);
  std::string suites;
  for (const TestCases& suite : group_by(all, [](const TestCase& one) { return one.suite; })) {
    std::string cases;
    for (const TestCase& one : suite) {
      cases += fill(case_template, {{"suite", one.suite},
                                    {"name", one.name},
                                    {"time", fixed(one.seconds, 3)},
                                    {"tag", one.tag},
                                    {"type", one.type},
                                    {"message", one.message},
                                    {"details", one.details},
                                    {"summary", one.summary}});
    }
    suites += fill(suite_template, {{"name", suite[0].suite},
                                    {"totals", totals_of(suite)},
                                    {"properties", properties},
                                    {"cases", cases},
                                    {"notes", join(record.notes, "\n")}});
  }
  return printable(fill(file_template, {{"totals", totals_of(all)}, {"suites", suites}}));
}
