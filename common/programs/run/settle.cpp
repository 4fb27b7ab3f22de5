#include "programs/run/settle.hpp"

#include "core/model/add_once.hpp"
#include "parity/system.hpp"
#include "programs/blame/arguments.hpp"
#include "programs/blame/likeliest.hpp"
#include "programs/run/dump.hpp"
#include "programs/run/lockstep_runs.hpp"
#include "programs/verdict/printed.hpp"

namespace parity::programs {
namespace {

bool leaves_it_open(const Comparison& comparison, const Result& row) {
  const bool has_named_cause = row.find(FindingKind::reads_unset) != nullptr ||
                               row.find(FindingKind::missing_fence) != nullptr;
  return comparison.found.judgement.bits_differ && row.verdict != Verdict::failed &&
         !has_named_cause;
}

/// A kernel that is given another number is not the one to blame.
void check_argument(Difference& culprit, const std::vector<std::string>& folders) {
  const Whereabouts& where = culprit.where;
  if (culprit.site.misstep != Misstep::kernel || folders.empty()) return;
  std::vector<Trace> traces;
  for (const std::string& folder : folders) {
    std::vector<Trace> processes = traces_of_rank(folder, culprit.site.rank);
    traces.push_back(where.process < processes.size() ? std::move(processes[where.process])
                                                      : Trace{});
  }
  const auto numbers = differing_argument({&traces[0], &traces[1]}, where.step, culprit.element,
                                          culprit.site.distance, &traces[2]);
  if (!numbers) return;
  culprit.site.misstep = Misstep::argument;
  culprit.site.values = {(*numbers)[0], (*numbers)[1]};
}

/// One wrong number may reach many kernels.
void check_arguments(std::vector<Difference>& culprits, const std::vector<std::string>& folders) {
  std::vector<Difference> kept;
  for (Difference& culprit : culprits) {
    check_argument(culprit, folders);
    const auto has_same_number = [&](const Difference& earlier) {
      return earlier.site.misstep == Misstep::argument &&
             earlier.site.values == culprit.site.values;
    };
    if (std::none_of(kept.begin(), kept.end(), has_same_number)) kept.push_back(culprit);
  }
  culprits = std::move(kept);
}

Site in_brief(Site site) {
  constexpr std::size_t most_inputs = 6;
  site.other_inputs.resize(std::min(site.other_inputs.size(), most_inputs));
  return site;
}

template <class Test>
void erase_findings(Result& row, const Test& test) {
  row.findings.erase(std::remove_if(row.findings.begin(), row.findings.end(), test),
                     row.findings.end());
}

/// The results as they stand once rounding is out of the way.
void take_results(const Judgement& snapped, Result& row) {
  row.programs->coverage = snapped.coverage;
  erase_findings(
      row, [](const Finding& finding) { return finding.kind != FindingKind::not_repeatable; });
  for (Finding& finding : row.findings) finding.effect = Effect::note;
  row.findings.insert(row.findings.begin(), snapped.findings.begin(), snapped.findings.end());
  if (snapped.coverage.differing > 0) row.programs->divergence.furthest = snapped.furthest;
}

void tell_rounding(const Conclusion& conclusion, bool accepts, Result& row) {
  Divergence& divergence = row.programs->divergence;
  divergence.rounding_only = true;
  divergence.suspect.reset();
  divergence.culprits.clear();
  take_results(conclusion.judgement, row);
  for (ArrayHistory& array : row.programs->arrays) array.differs = array.in_doubt = false;
  row.verdict = accepts                                  ? Verdict::within_tolerance
                : row.verdict == Verdict::not_repeatable ? row.verdict
                                                         : Verdict::differs;
}

void tell_culprits(const Comparison& comparison, const Conclusion& conclusion,
                   const ProgramRequest& request, Result& row) {
  Divergence& divergence = row.programs->divergence;
  const bool is_settled = conclusion.answer == Conclusion::Answer::differs;
  if (conclusion.suspects_no_kernel || !conclusion.culprits.empty()) {
    const std::vector<Finding>& guesses = comparison.found.about_suspect;
    erase_findings(row, [&](const Finding& finding) {
      return std::any_of(guesses.begin(), guesses.end(),
                         [&](const Finding& guess) { return guess.kind == finding.kind; });
    });
    divergence.culprits.clear();
    for (const Difference& culprit : conclusion.culprits)
      divergence.culprits.push_back(in_brief(culprit.site));
    divergence.suspect.reset();
    if (!divergence.culprits.empty()) divergence.suspect = divergence.culprits.front();
  }
  // No rounding excuses another exit code.
  const bool ends_otherwise = row.find(FindingKind::exit_differs) != nullptr &&
                              conclusion.judgement.find(FindingKind::exit_differs) != nullptr;
  if (is_settled && conclusion.judgement.coverage.differing > 0)
    take_results(conclusion.judgement, row);
  erase_findings(row, [&](const Finding& finding) {
    return std::any_of(conclusion.doubts.begin(), conclusion.doubts.end(),
                       [&](const Finding& doubt) {
                         return doubt.kind == finding.kind && doubt.names == finding.names;
                       });
  });
  row.findings.insert(row.findings.begin(), conclusion.doubts.begin(), conclusion.doubts.end());
  const bool is_order_free = row.find(FindingKind::in_another_order) != nullptr ||
                             row.find(FindingKind::in_other_places) != nullptr ||
                             !request.rules.any_order.empty();
  if (is_settled) {
    divergence.rounding_only = false;
    row.verdict = Verdict::differs;
  } else if ((comparison.found.is_erratic[0] || comparison.found.is_erratic[1]) &&
             !(request.accepts_rounding && is_order_free)) {
    if (row.verdict == Verdict::differs) row.verdict = Verdict::not_repeatable;
  } else if (request.accepts_rounding && !ends_otherwise) {
    row.verdict = Verdict::cannot_tell;
    // The results that differ may do so by rounding.
    for (Finding& finding : row.findings) {
      if (finding.effect == Effect::fault) finding.effect = Effect::note;
    }
  }
}

/// Whether the program's own runs part there, or two runs in lockstep do.
bool is_racing(const Difference& suspect, const Comparison& free, const Conclusion& conclusion) {
  const Both<std::string>& kernel = suspect.site.kernel;
  const Finding* race = free.found.judgement.find(FindingKind::not_repeatable);
  if (race != nullptr && race->names.count("kernel") > 0)
    return std::count(kernel.begin(), kernel.end(), race->names.at("kernel")) > 0;
  const std::optional<Difference>& first = conclusion.first;
  return first && first->site.launch == suspect.site.launch &&
         first->site.array == suspect.site.array && !is_repeated(*first, suspect);
}

/// A race that loses values spoils what is made from them. One that only chooses their places, as
/// in a hash table, does not.
void doubt_harmless_race(const Comparison& free, Conclusion& conclusion) {
  const Judgement& snapped = conclusion.judgement;
  const std::optional<Difference> suspect =
      conclusion.culprits.empty() ? conclusion.first : conclusion.culprits.front();
  if (!snapped.has_read_a_difference || !suspect || !is_racing(*suspect, free, conclusion)) return;
  const std::string& racer = suspect->site.kernel[1];
  std::vector<std::string> options;
  for (const Finding& finding : snapped.findings) {
    if (finding.effect == Effect::note) continue;
    if (finding.kind != FindingKind::result_differs || finding.names.at("kernel") != racer) return;
    add_once(options, "--ignore " + shell_word(finding.names.at("array")));
  }
  conclusion.answer = Conclusion::Answer::cannot_tell;
  for (Difference& culprit : conclusion.culprits) culprit.site.confirmed = false;
  conclusion.doubts = {{FindingKind::in_other_places,
                        Effect::doubt,
                        {{"kernel", racer}, {"options", join(options, " ")}}}};
}

/// No repair may settle a mistake that has made B's arrays unlike A's throughout. But rounding
/// cannot do what a far larger disturbance does not.
void try_disturbing(LockstepRuns& runs, const Comparison& free, Rules rules,
                    Conclusion& conclusion) {
  const auto is_gross = [](const Difference& one) { return one.is_sure && one.is_gross; };
  if (conclusion.answer != Conclusion::Answer::cannot_tell || free.found.is_erratic[0] ||
      free.found.is_erratic[1] || !rules.any_order.empty() ||
      free.found.judgement.find(FindingKind::line_differs) == nullptr ||
      std::none_of(conclusion.culprits.begin(), conclusion.culprits.end(), is_gross))
    return;
  rules.disturbed_output = runs.disturbed_output().value_or("");
  const Printouts printouts{
      {free.programs[0].outputs, free.programs[1].outputs}, {}, free.ranks > 1};
  if (const auto found = find_beyond_disturbed(printouts, rules, free.found.judgement.digits)) {
    conclusion.answer = Conclusion::Answer::differs;
    conclusion.doubts = {*found};
  }
}

void dump(LockstepRuns& runs, const Conclusion& conclusion, const std::string& folder,
          Result& row) {
  const bool has_culprit = !conclusion.culprits.empty();
  const std::optional<Difference>& site =
      has_culprit ? conclusion.culprits.front() : conclusion.first;
  int files = 0;
  if (site && site->where.process != none)
    runs.run(conclusion.repairs, dumper(site->where, folder, files), site->site.rank);
  row.findings.push_back(
      {FindingKind::dumped, Effect::note, {{"folder", folder}}, {{"files", files}}});
}

}  // namespace

void settle_in_lockstep(Runner& runner, const Comparison& comparison, const ProgramRequest& request,
                        Result& row) {
  const bool has_passed = passes(row.verdict);
  if (!leaves_it_open(comparison, row) || (has_passed && request.dump.empty() && !request.explains))
    return;
  LockstepRuns runs(runner, comparison, request.rules, request.ahead_mib);
  const Experiment experiment = [&](const Repairs& repairs) { return runs.run(repairs); };
  const ReadTest may_read = [&](const Hiding& hiding) { return runs.may_read(hiding); };
  Conclusion conclusion =
      has_passed ? find_first_difference(experiment) : find_culprits(experiment, may_read);
  check_arguments(conclusion.culprits, runs.repaired_folders());
  if (!has_passed) {
    doubt_harmless_race(comparison, conclusion);
    try_disturbing(runs, comparison, request.rules, conclusion);
  }

  Divergence& divergence = row.programs->divergence;
  if (conclusion.first) divergence.first = in_brief(conclusion.first->site);
  divergence.own_errors = conclusion.own_errors;
  if (!has_passed && conclusion.answer == Conclusion::Answer::rounding_only) {
    tell_rounding(conclusion, request.accepts_rounding, row);
  } else if (!has_passed) {
    tell_culprits(comparison, conclusion, request, row);
  }
  if (!request.dump.empty()) dump(runs, conclusion, request.dump, row);
}

}  // namespace parity::programs
