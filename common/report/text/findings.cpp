#include "report/text/findings.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "core/model/shared_gpu.hpp"
#include "report/programs/views.hpp"
#include "report/text/explanation.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

struct Wording {
  const char* kind;
  const char* pattern;
  const char* caveat = nullptr;
};

constexpr Wording wordings[] = {
    {"never written",
     "{contestant} never wrote {count:.0f} of the {size:.0f} elements of '{array}'"},
    {"overrun", "{contestant} wrote {place} of '{array}'"},
    {"repeats within tolerance", "{contestant} repeats '{array}' only within tolerance"},
    {"inputs not as recorded",
     "the generated inputs ({own}) differ from those behind CUDA's digest recorded on {gpu} "
     "({recorded})"},
    {"outputs not as recorded",
     "{contestant}'s outputs ({own}) differ from CUDA's digest recorded on {gpu} ({recorded})"},
    {"error", "{place}: {message}"},
    {"crash", "{place}: {message} while {step}, at {settings}"},
    {"all nan", "vacuous: every element of '{array}' is NaN"},
    {"nothing to compare", "vacuous: the outputs have no elements to compare"},
    {"unchanged", "vacuous: the launch left '{array}' as it was"},
    {"changed within tolerance",
     "vacuous: the launch changed '{array}' by less than the tolerance, so an empty kernel would "
     "pass too"},
    {"waits for the device",
     "{contestant} waits for the device inside its launch, so all are timed by the wall clock"},
    {"another stream",
     "{contestant} launches work on another stream than the harness's, so all are timed by the "
     "wall clock"},
    {"no device work", "{contestant} gives the GPU no work, so all are timed by the wall clock"},
    {"unseen time",
     "{contestant} takes longer than its events show, and a driver older than CUDA 12.5 cannot "
     "rule out another stream, so all are timed by the wall clock"},
    {shared_gpu, "another process was using the GPU, so the times are not reliable", "shared GPU"},
    {"impossible time",
     "{contestant}'s time is withheld: it would move the declared bytes at {times_ceiling:.0f} "
     "times the measured copy rate, so it skips work, or the problem declares too many bytes",
     "{contestant}'s time withheld"},
    {"one-sided copy",
     "{contestant}'s timed region copies between host and device ({copies:.0f} in {ms:.3g} ms) "
     "and {other}'s does not, so the ratio is not of kernels alone",
     "only {contestant} copies host<->device"},
    {"timed anyway", "timed although the results differ, so the two may not do the same work",
     "results differ"},
};

std::string filled(const char* pattern, const Finding& finding) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const auto& [key, name] : finding.names) values.push_back(fmt::arg(key.c_str(), name));
  for (const auto& [key, figure] : finding.figures) values.push_back(fmt::arg(key.c_str(), figure));
  try {
    return fmt::vformat(pattern, values);
  } catch (const fmt::format_error&) {
    return finding.kind;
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
                            : program_sentence(finding).value_or(finding.kind);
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
