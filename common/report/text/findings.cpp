#include "report/text/findings.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "report/programs/views.hpp"
#include "report/text/explanation.hpp"
#include "report/text/explanation_phrases.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

struct Wording {
  FindingKind kind;
  const char* pattern;
  const char* caveat = nullptr;
};

constexpr Wording wordings[] = {
    {FindingKind::never_written,
     "{contestant} never wrote {count:.0f} of the {size:.0f} elements of '{array}'"},
    {FindingKind::overrun, "{contestant} wrote {place} of '{array}'"},
    {FindingKind::repeats_within_tolerance, "{contestant} repeats '{array}' only within tolerance"},
    {FindingKind::inputs_not_as_recorded,
     "the generated inputs ({own}) differ from those behind CUDA's digest recorded on {gpu} "
     "({recorded})"},
    {FindingKind::outputs_not_as_recorded,
     "{contestant}'s outputs ({own}) differ from CUDA's digest recorded on {gpu} ({recorded})"},
    {FindingKind::error, "{place}: {message}"},
    {FindingKind::crash, "{place}: {message} while {step}, at {settings}"},
    {FindingKind::all_nan, "vacuous: every element of '{array}' is NaN"},
    {FindingKind::nothing_to_compare, "vacuous: the outputs have no elements to compare"},
    {FindingKind::unchanged, "vacuous: the launch left '{array}' as it was"},
    {FindingKind::changed_within_tolerance,
     "vacuous: the launch changed '{array}' by less than the tolerance, so an empty kernel would "
     "pass too"},
    {FindingKind::waits_for_the_device,
     "{contestant} waits for the device inside its launch, so all are timed by the wall clock"},
    {FindingKind::another_stream,
     "{contestant} launches work on another stream than the harness's, so all are timed by the "
     "wall clock"},
    {FindingKind::no_device_work,
     "{contestant} gives the GPU no work, so all are timed by the wall clock"},
    {FindingKind::unseen_time,
     "{contestant} takes longer than its events show, and a driver older than CUDA 12.5 cannot "
     "rule out another stream, so all are timed by the wall clock"},
    {FindingKind::shared_gpu, "another process was using the GPU, so the times are not reliable",
     "shared GPU"},
    {FindingKind::impossible_time,
     "{contestant}'s time is withheld: it would move the declared bytes at {times_ceiling:.0f} "
     "times the measured copy rate, so it skips work, or the problem declares too many bytes",
     "{contestant}'s time withheld"},
    {FindingKind::one_sided_copy,
     "{contestant}'s timed region copies between host and device ({copies:.0f} in {ms:.3g} ms) "
     "and {other}'s does not, so the ratio is not of kernels alone",
     "only {contestant} copies host<->device"},
    {FindingKind::timed_anyway,
     "timed although the results differ, so the two may not do the same work", "results differ"},
};

std::string filled(const char* pattern, const Finding& finding) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const auto& [key, name] : finding.names) values.push_back(fmt::arg(key.c_str(), name));
  for (const auto& [key, figure] : finding.figures) values.push_back(fmt::arg(key.c_str(), figure));
  try {
    return fmt::vformat(pattern, values);
  } catch (const fmt::format_error&) {
    return finding.kind_name();
  }
}

const Wording* wording_of(const Finding& finding) {
  for (const Wording& wording : wordings) {
    if (finding.kind == wording.kind) return &wording;
  }
  return nullptr;
}

}  // namespace

std::string sentence(const Finding& finding) {
  if (finding.effect == Effect::cause) return cause_sentence(finding);
  const Wording* wording = wording_of(finding);
  return wording != nullptr ? filled(wording->pattern, finding)
                            : program_sentence(finding).value_or(finding.kind_name());
}

bool has_wording(FindingKind kind) {
  return wording_of({kind}) != nullptr || program_sentence({kind}) || phrases_of(kind) != nullptr;
}

void put_into_words(Result& row) {
  for (const Finding& finding : row.findings) {
    add_once(finding.effect == Effect::fault   ? row.faults
             : finding.effect == Effect::cause ? row.causes
                                               : row.notes,
             sentence(finding));
  }
}

void put_into_words(Record& record) {
  for (Result& row : record.results) put_into_words(row);
}

std::vector<std::string> caveats(const Result& row) {
  std::vector<std::string> words;
  for (const Finding& finding : row.findings) {
    const Wording* wording = wording_of(finding);
    if (wording != nullptr && wording->caveat != nullptr) {
      add_once(words, filled(wording->caveat, finding));
    }
  }
  return words;
}

std::string marked_verdict(const Result& row) {
  return name_of(row.verdict) + (row.vacuous ? " (vacuous)" : "");
}

std::string words_for(NotShown reason) {
  switch (reason) {
    case NotShown::vacuous: return "vacuous";
    case NotShown::unverified: return "unverified";
    case NotShown::inconclusive: return "inconclusive at the gate";
    case NotShown::ungated: return "not gated";
    default: return "in doubt";
  }
}

}  // namespace parity::report
