#include <numeric>

#include "parity/formats.hpp"
#include "report/markup.hpp"
#include "report/text/sections.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

constexpr const char* file_template = R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="parity" {{{totals}}}>
{{{suites}}}</testsuites>
)";

constexpr const char* suite_template = R"(  <testsuite name="{{name}}" {{{totals}}} skipped="0">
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

bool is_error(const Result* result) { return result->verdict == Verdict::failed; }
bool is_failure(const Result* result) {
  return !is_error(result) && (!passes(result->verdict) || result->gate == Gate::failed);
}

/// The time spent in timed launches.
std::string seconds_of(const Results& results) {
  double ms = 0;
  for (const Result* result : results) {
    for (const auto& [name, backend] : result->backends) {
      ms = std::accumulate(backend.samples_ms.begin(), backend.samples_ms.end(), ms);
    }
  }
  return fixed(ms / 1e3, 3);
}

std::string totals_of(const Results& results) {
  return fill(R"(tests="{{tests}}" failures="{{failures}}" errors="{{errors}}" time="{{time}}")",
              {{"tests", concat(results.size())},
               {"failures", concat(std::count_if(results.begin(), results.end(), is_failure))},
               {"errors", concat(std::count_if(results.begin(), results.end(), is_error))},
               {"time", seconds_of(results)}});
}

std::string test_case(const Record& record, const Result& result) {
  std::vector<std::string> summary{name_of(result.verdict)};
  if (!result.checked_against.empty()) {
    summary.push_back("checked against " + result.checked_against);
  }
  for (const std::string& name : timed_backend_names({&result})) {
    summary.push_back(concat(name, " ", significant(result.backends.at(name).median_ms), " ms"));
  }
  std::string finding;
  if (result.ratio) {
    summary.push_back("Kokkos / CUDA " + with_bounds(*result.ratio));
    finding = gate_finding(*result.ratio, result.gate, record.max_ratio.value_or(0));
    if (result.gate > Gate::passed) summary.push_back(finding);
    if (result.gate == Gate::inconclusive) summary.emplace_back(inconclusive_advice);
  }
  summary.insert(summary.end(), result.causes.begin(), result.causes.end());
  summary.insert(summary.end(), result.notes.begin(), result.notes.end());

  const bool wrong = !passes(result.verdict);
  return fill(case_template,
              {{"suite", scenario_of(result)},
               {"name", result.title()},
               {"time", seconds_of({&result})},
               {"tag", is_error(&result) ? "error" : (is_failure(&result) ? "failure" : "")},
               {"type", wrong ? name_of(result.verdict) : "too slow"},
               {"message", wrong ? name_of(result.verdict) : finding},
               {"details", wrong ? describe_failure(result) : join(summary, "\n")},
               {"summary", join(summary, "\n")}});
}

}  // namespace
}  // namespace parity::report

std::string parity::to_junit(const Record& record) {
  using namespace report;
  std::string properties;
  for (const auto& [name, value] : setup_of(record.environment)) {
    if (!value.empty()) properties += fill(property_template, {{"name", name}, {"value", value}});
  }
  const Results results = results_of(record);
  std::string suites;
  for (const Results& suite : group_by(results, [](const Result* r) { return scenario_of(*r); })) {
    std::string cases;
    for (const Result* result : suite) cases += test_case(record, *result);
    suites += fill(suite_template, {{"name", scenario_of(*suite[0])},
                                    {"totals", totals_of(suite)},
                                    {"properties", properties},
                                    {"cases", cases},
                                    {"notes", join(record.notes, "\n")}});
  }
  return printable(fill(file_template, {{"totals", totals_of(results)}, {"suites", suites}}));
}
