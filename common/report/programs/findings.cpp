// The findings about whole programs, in words.
#include <map>

#include "parity/error.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

/// A finding's parts as text. A result file may lack any of them.
struct Told {
  const Finding& finding;

  bool has(const char* figure) const { return finding.figures.count(figure) > 0; }
  double figure(const char* key) const { return has(key) ? finding.figures.at(key) : 0; }
  std::string name(const char* key) const {
    return finding.names.count(key) > 0 ? finding.names.at(key) : "";
  }
  std::string count(const char* key) const { return fixed(figure(key), 0); }
  std::string distance() const { return distance_text(figure("distance")); }

  std::string last_lines() const {
    std::string output = name("output");
    output.erase(output.find_last_not_of('\n') + 1);
    return output.empty() ? " It printed nothing." : " Its last lines:\n" + output;
  }
};

using Wording = std::string (*)(const Told&);

const std::map<FindingKind, Wording>& program_wordings() {
  static const std::map<FindingKind, Wording> all{
      {FindingKind::program_failed,
       [](const Told& t) {
         return concat(t.name("program"),
                       t.has("signal") ? " was killed by signal " + t.count("signal")
                                       : " exited with code " + t.count("code"),
                       ": ", t.name("command"), ".", t.last_lines());
       }},
      {FindingKind::nothing_traced,
       [](const Told& t) {
         return concat(t.name("program"), " ran, but no launch was seen: ", t.name("command"),
                       ". It must use CUDA, with CUPTI installed, or a Kokkos built with "
                       "Kokkos_ENABLE_LIBDL.",
                       t.last_lines());
       }},
      {FindingKind::unfinished_trace,
       [](const Told& t) {
         return concat(t.name("program"), " crashed or was killed after ", t.count("launches"),
                       " launches, and is compared up to there.");
       }},
      {FindingKind::untraced,
       [](const Told& t) {
         return concat("Not traced in ", t.name("program"), ": ", t.name("what"),
                       t.figure("count") > 1 ? " (" + t.count("count") + " times)" : "",
                       ". A difference there can be missed, or blamed on a later kernel.");
       }},
      {FindingKind::not_repeatable,
       [](const Told& t) {
         return concat(t.name("program"), " does not repeat itself: two of its runs part in ",
                       t.name("kernel"), ", at launch ", t.count("launch"), ", in ",
                       t.name("array"), ", and end ", t.distance(),
                       " apart. Atomic sums, races and uninitialised memory do this.");
       }},
      {FindingKind::arrays_differ,
       [](const Told& t) {
         return concat("Arrays that end apart: ", t.count("count"), " of ", t.count("paired"),
                       ". The furthest is ", t.name("array"), ", at ", t.distance(),
                       t.figure("tolerance") > 0
                           ? "; the tolerance is " + exact(t.figure("tolerance")) + "."
                           : ".");
       }},
      {FindingKind::no_arrays_paired,
       [](const Told&) -> std::string {
         return "No array of one program resembles any of the other's. Check that both were given "
                "the same input and size.";
       }},
      {FindingKind::contained_difference,
       [](const Told& t) {
         return concat(t.name("array"), " differs by ", t.distance(), " from ", t.name("kernel"),
                       ", at launch ", t.count("launch"),
                       ": too much for rounding, but it spreads to no other array. If it is no "
                       "result, --ignore leaves it out.");
       }},
      {FindingKind::other_layout,
       [](const Told& t) {
         return concat("Values that only moved are not seen in arrays whose layouts differ (",
                       t.count("count"), "): ", t.name("arrays"), ".");
       }},
      {FindingKind::addresses,
       [](const Told& t) {
         return concat("Arrays of ", t.name("program"),
                       " that seem to hold addresses are compared only if --pair asks (",
                       t.count("count"), "): ", t.name("arrays"), ".");
       }},
      {FindingKind::reordered,
       [](const Told& t) {
         return concat(t.name("array"),
                       " ends with the same values in other places, though the other arrays' "
                       "layouts agree. Either it has its own layout, or an index is wrong.");
       }},
      {FindingKind::through_scalar,
       [](const Told& t) {
         return concat(t.name("kernel"), " gave the host a number, which reached ",
                       t.name("reader"), " as ", exact(t.figure("b")), " in B against ",
                       exact(t.figure("a")), " in A.");
       }},
      {FindingKind::after_reduction,
       [](const Told& t) {
         return concat("The suspect follows the reduction ", t.name("kernel"),
                       ", whose result a trace on the host cannot see. If the suspect uses that "
                       "number, look there too.");
       }},
      {FindingKind::after_temporaries,
       [](const Told& t) {
         return concat(
             "The suspect may read arrays that only B has, whose values are not compared. "
             "Look also at what wrote them: ",
             t.name("kernels"), ".");
       }},
      {FindingKind::two_origins,
       [](const Told& t) {
         return concat("The difference starts in ", t.name("kernel"), " (writing ", t.name("array"),
                       ") or in ", t.name("later_kernel"), " (writing ", t.name("later_array"),
                       "); the traces cannot tell which.");
       }},
      {FindingKind::threshold,
       [](const Told& t) {
         return concat("The large differences start in the integers of ", t.name("array"), ", in ",
                       t.name("kernel"), " at launch ", t.count("launch"),
                       ". Reals that it can read already differed by ", t.distance(),
                       ", enough to tip one over a threshold. Look there, and at what wrote them.");
       }},
      {FindingKind::uncertain_launch,
       [](const Told& t) {
         return concat("The write to ", t.name("array"), " lies between ", t.name("program"),
                       "'s launches ", t.count("from"), " and ", t.count("to"),
                       "; trace --thorough finds which.");
       }},
      {FindingKind::elements_not_compared,
       [](const Told& t) {
         return concat("The elements of ", t.name("array"),
                       " are not shown: its two layouts could not be lined up.");
       }},
      {FindingKind::dumped,
       [](const Told& t) {
         return concat("Wrote ", t.count("files"), " .npy files to ", t.name("folder"), ".");
       }},
      {FindingKind::repeat_not_checked,
       [](const Told& t) {
         return concat("Whether ", t.name("program"),
                       " repeats itself was not checked; trace --again does that.");
       }},
      {FindingKind::times_under_tracing,
       [](const Told&) -> std::string {
         return "The times were taken while arrays were being read, and are rough; trace --times "
                "adds a clean run.";
       }},
      {FindingKind::too_few_timed_runs, [](const Told&) -> std::string {
         return "The gate was not applied: it needs more runs of trace --times on each side.";
       }}};
  return all;
}

}  // namespace

std::optional<std::string> program_sentence(const Finding& finding) {
  const auto wording = program_wordings().find(finding.kind);
  if (wording == program_wordings().end()) return std::nullopt;
  const Told told{finding};
  return (told.has("rank") ? "Rank " + told.count("rank") + ": " : "") + wording->second(told);
}

}  // namespace parity::report
