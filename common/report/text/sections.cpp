#include "report/text/sections.hpp"

#include "parity/formats.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/explanation.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

/// A remark shared by more cases than this gives their number instead of their names.
constexpr std::size_t most_named_cases = 3;
/// So many remarks on untimed results are shown for each scenario.
constexpr std::size_t most_untimed_remarks = 6;

std::string listed(const Facts& facts) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) parts.push_back(concat(name, " ", value));
  }
  return join(parts);
}

struct Remark {
  const Result* result;
  std::string text;
};

/// Who a remark is about: one result, a few cases, or many.
std::string subject_of(const std::vector<Remark>& remarks) {
  if (remarks.size() == 1) return remarks[0].result->title();
  std::vector<std::string> cases;
  std::vector<std::string> scenarios;
  for (const Remark& remark : remarks) {
    add_once(cases, case_of(*remark.result));
    add_once(scenarios, scenario_of(*remark.result));
  }
  if (cases.size() <= most_named_cases) return join(cases);
  return concat(cases.size(), " cases of ", join(scenarios));
}

Document whole_report(const Record& all) {
  Document document;
  for (const Result& result : all.results) {
    if (result.programs) append(document, program_report(all, result));
  }
  document.push_back(heading(all));
  const Record record = without_programs(all);
  if (record.results.empty() && !all.results.empty()) {
    document.push_back(notes(record));
    return document;
  }
  append(document, result_tables(record));
  append(document, {dispatch_times(record), notes(record)});
  append(document, explanations(record));
  append(document, mismatches(record));
  append(document, {gate(record), closing_count(record)});
  return document;
}

}  // namespace

Section heading(const Record& record) {
  const Environment& environment = record.environment;
  std::string kokkos = environment.kokkos;
  if (!kokkos.empty() && !environment.kokkos_space.empty()) {
    kokkos += " (" + environment.kokkos_space + ")";
  }
  std::string machine = machine_of(environment);
  if (environment.gpu.empty() && environment.host_threads > 0) {
    machine += ", " + count_of(environment.host_threads, "thread");
  }
  const std::string build =
      listed({{"CUDA", environment.cuda}, {"Kokkos", kokkos}, {"commit", environment.commit}});
  Section section;
  section.lines.push_back("On " + machine + (build.empty() ? "" : "; " + build));
  const std::string ceilings = listed(ceilings_of(environment));
  if (!ceilings.empty()) section.lines.push_back("Measured ceilings: " + ceilings);
  if (environment.fast_math) {
    section.lines.emplace_back("Built with fast maths: results are checked by tolerance");
  }
  return section;
}

Section notes(const Record& record) {
  std::vector<Remark> remarks;
  for (const Result& result : record.results) {
    // The table of times has no room to say that the check was of a sample.
    if (is_timed(result) && result.sampled) {
      remarks.push_back({&result, "checked against " + result.checked_against});
    }
    for (const std::string& note : result.notes) remarks.push_back({&result, note});
  }
  Section section{"Notes"};
  section.lines = record.notes;
  std::map<std::string, std::size_t> untimed_remarks;
  std::size_t left_out = 0;
  for (const auto& same : group_by(remarks, [](const Remark& remark) { return remark.text; })) {
    const Result& first = *same[0].result;
    if (!is_timed(first) && first.notes.size() <= most_untimed_remarks &&
        ++untimed_remarks[scenario_of(first)] > most_untimed_remarks) {
      ++left_out;
    } else {
      section.lines.push_back(subject_of(same) + ": " + same[0].text);
    }
  }
  if (left_out > 0) section.lines.push_back(concat("and ", left_out, " more, which --json keeps"));
  return section;
}

std::string gate_finding(const Interval& ratio, Gate outcome, double max_ratio) {
  if (outcome == Gate::inconclusive && ratio.high <= max_ratio) {
    return concat("inconclusive: ", bounds(ratio),
                  " is within the limit, but the times are in doubt");
  }
  return concat(outcome == Gate::failed ? "too slow: the whole interval " : "inconclusive: ",
                bounds(ratio), outcome == Gate::failed ? " lies above " : " straddles ",
                max_ratio > 0 ? exact(max_ratio) : "the limit");
}

std::string gate_finding(const Race& race, const std::optional<double>& max_ratio) {
  const std::vector<std::string> doubts = caveats(*race.row);
  return gate_finding(race.ratio, race.gate, max_ratio.value_or(0)) +
         (doubts.empty() ? "" : " (" + join(doubts) + ")");
}

void close_gate(Section& section, std::map<Gate, int> counts, const std::string& why_none) {
  if (counts[Gate::inconclusive] > 0) section.lines.emplace_back(inconclusive_advice);
  if (counts[Gate::passed] + counts[Gate::inconclusive] + counts[Gate::failed] == 0) {
    section.lines.push_back("Not applied: " + why_none + ".");
  } else {
    section.lines.push_back(concat(counts[Gate::passed], " passed, ", counts[Gate::inconclusive],
                                   " inconclusive, ", counts[Gate::failed], " too slow"));
  }
}

Section gate(const Record& record) {
  Section section{record.max_ratio ? "Speed gate at " + exact(*record.max_ratio) : "Speed gate"};
  std::map<Gate, int> counts;
  for (const Race& race : all_races(results_of(record))) {
    ++counts[race.gate];
    if (race.gate > Gate::passed) {
      section.lines.push_back(title_of(race) + ": " + gate_finding(race, record.max_ratio));
    }
  }
  if (record.max_ratio || !section.empty()) {
    close_gate(section, counts, "no result that agrees has times from two contestants");
  }
  return section;
}

Document explanations(const Record& record) {
  Document document;
  for (const Result& result : record.results) {
    Section section = explanation(result);
    if (!section.empty()) document.push_back(std::move(section));
  }
  return document;
}

Document mismatches(const Record& record) {
  const auto largest_ulps = [](const Result* result) {
    std::uint64_t largest = 0;
    for (const Mismatch& mismatch : result->mismatches) {
      largest = std::max(largest, mismatch.max_ulps);
    }
    return largest;
  };
  Document document;
  const Results tolerated =
      select(record, [](const Result& r) { return passes(r.verdict) && !r.mismatches.empty(); });
  const auto key = [](const Result* r) { return std::pair(scenario_of(*r), r->variant); };
  for (const Results& group : group_by(tolerated, key)) {
    const Result* widest = *std::max_element(
        group.begin(), group.end(),
        [&](const Result* a, const Result* b) { return largest_ulps(a) < largest_ulps(b); });
    Section& section = document.emplace_back();
    if (group.size() > 1) {
      section.lines.push_back(concat("The widest of ", group.size(), " allowed differences:"));
    }
    section.verbatim = describe_failure(*widest);
  }
  for (const Result& result : record.results) {
    if (!passes(result.verdict)) document.emplace_back().verbatim = describe_failure(result);
  }
  return document;
}

Section closing_count(const Record& record) {
  const Results all = results_of(record);
  Section section;
  section.lines.push_back(count_of(all.size(), "result") + (all.empty() ? "" : ": ") +
                          count_verdicts(all));
  std::map<NotShown, std::size_t> counts;
  for (const Result* result : all) {
    for (const NotShown reason : not_shown(record, *result)) ++counts[reason];
  }
  std::vector<std::string> open;
  open.reserve(counts.size() + 1);
  for (const auto& [reason, count] : counts) {
    open.push_back(
        concat(count_of(count, "result"), count == 1 ? " is " : " are ", words_for(reason)));
  }
  if (record.incomplete) open.emplace_back("the run is incomplete");
  if (!open.empty()) section.lines.back() += ". Not shown: " + join(open, "; ");
  return section;
}

}  // namespace parity::report

namespace parity {

std::string to_table(const Record& record) {
  return report::render_text(report::whole_report(record));
}

std::string to_markdown(const Record& record) {
  return "## Parity\n\n" + report::render_markdown(report::whole_report(record));
}

}  // namespace parity
