#include <algorithm>
#include <cmath>

#include "parity/error.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/lead.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

using Kind = FindingKind;

std::string name_in(const Finding& finding, const char* key) {
  return finding.names.count(key) > 0 ? finding.names.at(key) : "";
}

/// Who a kind of finding is about: "B", "A and B", or nobody.
std::string programs_with(const Result& result, Kind kind) {
  std::vector<std::string> names;
  for (const Finding& finding : result.findings) {
    if (finding.kind == kind && !name_in(finding, "program").empty())
      add_once(names, name_in(finding, "program"));
  }
  return join(names, " and ");
}

std::string why_not_compared(const Result& result) {
  for (const auto& [kind, words] : {std::pair(Kind::timed_out, " did not end in time."),
                                    {Kind::program_failed, " failed."},
                                    {Kind::gpu_not_traced, " ran on a GPU that was not traced."},
                                    {Kind::nothing_traced, " launched nothing that was traced."},
                                    {Kind::unfinished_trace, " stopped early."}}) {
    const std::string who = programs_with(result, kind);
    if (!who.empty()) return "The comparison is incomplete: " + who + words;
  }
  return "The programs could not be compared.";
}

/// Such as "all 12 results (4 arrays, 7 printed numbers and the exit code)".
std::string all_results(const ProgramComparison& programs) {
  const Coverage& coverage = programs.coverage;
  std::vector<std::string> parts;
  if (coverage.arrays > 0) parts.push_back(count_of(coverage.arrays, "array"));
  if (coverage.handovers > 0) parts.push_back(concat(coverage.handovers, " handed to the host"));
  if (coverage.printed > 0) parts.push_back(count_of(coverage.printed, "printed number"));
  std::string kinds = join(parts);
  if (coverage.exit_codes > 0) kinds += parts.empty() ? "the exit code" : " and the exit code";
  const auto ignored = std::count_if(programs.arrays.begin(), programs.arrays.end(),
                                     [](const ArrayHistory& array) { return array.ignored; });
  if (ignored > 0) kinds += concat("; ", count_of(ignored, "array"), " ignored");
  return concat(
      coverage.results() == 1 ? "the one result" : concat("all ", coverage.results(), " results"),
      " (", kinds, ")");
}

std::string how_far(const Site& site) {
  const std::string name = brief_name(array_name(site.array));
  if (!std::isfinite(site.distance)) return name + " by a NaN or an infinity";
  return concat(name, " by up to ", distance_text(site.distance));
}

/// The first of each kind of result that differs.
std::string what_differs(const Result& result) {
  std::vector<std::string> parts;
  const std::optional<Site>& furthest = result.programs->divergence.furthest;
  if (result.find(Kind::result_differs) != nullptr || result.programs->coverage.exit_codes == 0) {
    if (furthest) parts.push_back(how_far(*furthest));
    if (furthest && !furthest->kernel[1].empty())
      parts.back() += ", last written by " + brief_name(furthest->kernel[1]);
  }
  if (const Finding* value = result.find(Kind::value_differs)) {
    parts.push_back("the value of " + brief_name(name_in(*value, "kernel")));
  }
  for (const Kind kind : {Kind::line_differs, Kind::line_unsteady, Kind::line_counts}) {
    const Finding* line = result.find(kind);
    if (line == nullptr) continue;
    const std::string words = shortened(name_in(*line, "words"), 60);
    parts.push_back(words.empty() ? "a printed number" : "the printed \"" + words + '"');
    break;
  }
  if (result.find(Kind::exit_differs) != nullptr) parts.emplace_back("the exit code");
  return parts.empty() ? "" : ": " + join(parts, "; ");
}

std::string on_rounding(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const std::vector<OwnError>& errors = programs.divergence.own_errors;
  std::string text = "The programs differ by rounding alone: in lockstep, " +
                     all_results(programs) + (programs.coverage.results() == 1 ? " is" : " are") +
                     " the same";
  if (!errors.empty() && errors[0].distance > 0) {
    text += concat(". The most that any kernel adds is ", distance_text(errors[0].distance),
                   ", in ", brief_name(errors[0].kernel));
  }
  if (const Finding* order = result.find(Kind::given_order))
    text += ". That is with A's order in " + name_in(*order, "arrays");
  return text + (passes(result.verdict) ? "." : ". --accept-rounding passes them.");
}

}  // namespace

const Finding* finding_in_lead(const Result& result) {
  if (result.verdict == Verdict::cannot_tell) {
    const auto doubt =
        std::find_if(result.findings.begin(), result.findings.end(),
                     [](const Finding& finding) { return finding.effect == Effect::doubt; });
    return doubt != result.findings.end() ? &*doubt : nullptr;
  }
  for (const Kind kind : {Kind::fails_on_unset, Kind::missing_fence, Kind::reads_unset}) {
    if (result.find(kind) != nullptr) return result.find(kind);
  }
  return result.verdict == Verdict::not_repeatable ? result.find(Kind::not_repeatable) : nullptr;
}

std::string on_verdict(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const Coverage& coverage = programs.coverage;
  const std::optional<Site>& furthest = programs.divergence.furthest;
  const Finding* told = finding_in_lead(result);
  if (result.verdict != Verdict::failed && programs.divergence.rounding_only == true)
    return on_rounding(result);
  const std::string failing =
      result.find(Kind::both_fail) != nullptr ? " " + sentence(*result.find(Kind::both_fail)) : "";
  switch (result.verdict) {
    case Verdict::identical:
      return concat("The programs give the same bits, in ", all_results(programs), ".", failing);
    case Verdict::within_tolerance:
      return concat("The programs agree within the tolerance, in ", all_results(programs),
                    furthest ? "; the furthest apart is " + how_far(*furthest) : "", ".", failing);
    case Verdict::differs:
      return concat("The programs differ in ", coverage.differing, " of ",
                    count_of(coverage.results(), "result"), what_differs(result), ".");
    case Verdict::not_repeatable: return "The answers change from run to run.";
    case Verdict::failed: return why_not_compared(result);
    default: {
      const auto agreeing = coverage.results() - coverage.in_doubt - coverage.differing;
      return concat("Cannot tell.", told != nullptr ? " " + sentence(*told) : "", " Of ",
                    count_of(coverage.results(), "result"), " that could be seen, ", agreeing,
                    agreeing == 1 ? " agrees." : " agree.");
    }
  }
}

}  // namespace parity::report
