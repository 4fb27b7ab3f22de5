#include <cmath>

#include "parity/error.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/lead.hpp"
#include "report/text/findings.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

/// Such as "at B's launch 17 on rank 1".
std::string moment_of(const ProgramComparison& programs, const Site& site) {
  const std::size_t side = site.launch[1] >= 0 ? 1 : 0;
  return concat(site.launch[side] >= 0
                    ? concat(", at ", programs.contestants[side], "'s launch ", site.launch[side])
                    : "",
                programs.ranks > 1 ? concat(" on rank ", site.rank) : "");
}

std::string place_of(const ProgramComparison& programs, const Site& site) {
  return paired_name(programs, site.kernel) + moment_of(programs, site);
}

std::string effect_at(const Site& site) {
  const std::string array = brief_name(array_name(site.array));
  if (array.empty()) return "";
  if (!std::isfinite(site.distance)) return ", where " + array + " gets a NaN or infinity";
  return concat(", where ", array, " differs",
                site.distance == 0 ? "" : " by " + distance_text(site.distance));
}

std::string or_other_inputs(const Site& site, const char* who_reads) {
  if (site.other_inputs.empty()) return "";
  return concat(", or else what ", who_reads, " that A has otherwise (", join(site.other_inputs),
                ")");
}

std::string culprit_in_words(const ProgramComparison& programs, const Site& site) {
  const std::string array = brief_name(array_name(site.array));
  const std::string moment = moment_of(programs, site);
  const std::string own = brief_name(site.kernel[site.kernel[1].empty() ? 0 : 1]);
  const auto value = [&](std::size_t side) {
    return side < site.values.size() ? exact(site.values[side]) : "?";
  };
  switch (site.misstep) {
    case Misstep::reduction:
      return concat("the reduction ", place_of(programs, site), ", which gives ", value(1), " for ",
                    value(0), or_other_inputs(site, "it reads"));
    case Misstep::argument:
      return concat("the host code that gives ", paired_name(programs, site.kernel), " the number ",
                    value(1), " for ", value(0), moment);
    case Misstep::upload: return concat("what the host puts in ", array, moment);
    case Misstep::outside_write:
      return concat("a write to ", array, " from outside any kernel", moment);
    case Misstep::missing_launch:
      return concat("a launch of ", own, " that B leaves out", moment, ", so that ", array,
                    " is not written", or_other_inputs(site, "B's kernels read"));
    case Misstep::stale_copy:
      return concat("a stale ", array, ": B leaves out a copy to it", moment);
    case Misstep::reallocation:
      return concat("a reallocation of ", array, " that loses its values", moment);
    case Misstep::extra_launch:
      return concat("a launch of ", own, " that only B makes", moment, ", which changes ", array);
    case Misstep::extra_steps:
    case Misstep::missing_steps:
      return concat(site.misstep == Misstep::extra_steps ? "a step too many" : "a step too few",
                    ": all is the same until then, but ", own, " runs ", value(1),
                    " times in B and ", value(0), " in A");
    case Misstep::host_output:
      return "the host code that makes the output and the exit code, since every array and value "
             "that it is handed is the same";
    default: break;
  }
  return place_of(programs, site) + effect_at(site) + or_other_inputs(site, "it reads");
}

/// One launch of either side is enough, as it may be several on the other.
bool same_launch(const Site& a, const Site& b) {
  const auto shared = [&](std::size_t side) {
    return a.launch[side] >= 0 && a.launch[side] == b.launch[side];
  };
  return a.rank == b.rank && (shared(0) || shared(1));
}

std::string on_culprits(const ProgramComparison& programs) {
  constexpr std::size_t most_told = 4;
  std::vector<std::string> sentences;
  for (const bool confirmed : {true, false}) {
    std::vector<std::string> told;
    std::size_t count = 0;
    for (const Site& culprit : programs.divergence.culprits) {
      if (culprit.confirmed == confirmed && ++count <= most_told)
        told.push_back(culprit_in_words(programs, culprit));
    }
    if (count == 0) continue;
    if (count > most_told) told.push_back(concat(count - most_told, " more"));
    sentences.push_back((confirmed    ? count == 1 ? "The culprit, confirmed in lockstep, is "
                                                   : "The culprits, confirmed in lockstep, are "
                         : count == 1 ? "An unconfirmed suspect is "
                                      : "Unconfirmed suspects are ") +
                        join(told, "; and "));
  }
  return join(sentences, ". ");
}

}  // namespace

std::string on_blame(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const Divergence& divergence = programs.divergence;
  const Finding* told = finding_in_lead(result);
  if (told != nullptr && told->effect == Effect::fault) return sentence(*told);
  std::string text = on_culprits(programs);
  if (text.empty() && divergence.first) {
    text = "Their bits first differ in " + place_of(programs, *divergence.first) +
           effect_at(*divergence.first);
    if (result.verdict == Verdict::differs && divergence.rounding_only != true)
      text += "; which kernel is to blame, if any, is not known";
  }
  const std::optional<Site>& nan = divergence.first_nan;
  if (nan && !(divergence.suspect && same_launch(*divergence.suspect, *nan))) {
    text +=
        (text.empty() ? "The" : "; the") + (" first NaN comes from " + place_of(programs, *nan));
  }
  return text.empty() ? text : text + ".";
}

}  // namespace parity::report
