// The three sentences that lead a report on two whole programs.
#include <algorithm>
#include <cmath>

#include "parity/error.hpp"
#include "report/html/plots.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

/// Who a kind of finding is about: "B", "A and B", or nobody.
std::string programs_with(const Result& result, FindingKind kind) {
  std::vector<std::string> names;
  for (const Finding& finding : result.findings) {
    const auto name = finding.names.find("program");
    if (finding.kind == kind && name != finding.names.end()) add_once(names, name->second);
  }
  return join(names, " and ");
}

std::string why_not_compared(const Result& result) {
  std::string who = programs_with(result, FindingKind::program_failed);
  if (!who.empty()) return "The comparison is incomplete: " + who + " failed.";
  who = programs_with(result, FindingKind::nothing_traced);
  if (!who.empty()) return "The programs were not compared: nothing was traced in " + who + ".";
  who = programs_with(result, FindingKind::unfinished_trace);
  if (!who.empty()) return "The comparison is incomplete: " + who + " stopped early.";
  return "The programs could not be compared.";
}

std::string how_they_end(const ProgramComparison& programs) {
  const std::vector<const ArrayHistory*> arrays = judged_arrays(programs);
  const auto apart = std::count_if(arrays.begin(), arrays.end(), ends_apart);
  const std::string total = count_of(arrays.size(), "paired array");
  if (apart == 0) {
    if (arrays.size() == 1) return "the one paired array ends with the same bits";
    return arrays.empty() ? "no paired array ends apart"
                          : "all " + total + " end with the same bits";
  }
  const std::string count = concat(apart, " of ", total, apart == 1 ? " ends" : " end", " apart");
  const double furthest = arrays[0]->last_distance;
  const std::string name = array_name(arrays[0]->names);
  if (furthest == 0) return concat(count, ", by too little to measure");
  if (!std::isfinite(furthest)) return concat(count, ", with a NaN or infinity in ", name);
  return concat(count, apart == 1 ? ", by " : ", by up to ", distance_text(furthest), " in ", name);
}

std::string on_agreement(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  std::string ends = how_they_end(programs);
  const auto ignored = std::count_if(programs.arrays.begin(), programs.arrays.end(),
                                     [](const ArrayHistory& array) { return array.ignored; });
  if (ignored > 0) ends += concat("; ", ignored, " more ", ignored == 1 ? "is" : "are", " ignored");
  const std::string agree = result.find(FindingKind::untraced) == nullptr
                                ? "The programs agree"
                                : "As far as they could be traced, the programs agree";
  switch (result.verdict) {
    case Verdict::identical: return concat(agree, ": ", ends, ".");
    case Verdict::within_tolerance: return concat(agree, " within the tolerance: ", ends, ".");
    case Verdict::differs: return concat("The programs differ: ", ends, ".");
    case Verdict::not_repeatable: {
      const std::string who = programs_with(result, FindingKind::not_repeatable);
      return concat("The answers change from run to run in ", who.empty() ? "a program" : who,
                    "; between the programs, ", ends, ".");
    }
    case Verdict::failed: return why_not_compared(result);
    default: return "The answers were not compared: no array could be paired.";
  }
}

/// Such as "conduct (diffuse in A), at B's launch 17".
std::string place_of(const ProgramComparison& programs, const Site& site) {
  std::string text = paired_name(programs, site.kernel);
  const std::size_t side = site.launch[1] >= 0 ? 1 : 0;
  if (site.launch[side] >= 0) {
    text += concat(", at ", programs.contestants[side], "'s launch ", site.launch[side]);
  }
  return programs.ranks > 1 ? concat(text, " on rank ", site.rank) : text;
}

std::string effect_at(const Site& site) {
  const std::string array = array_name(site.array);
  if (array.empty()) return "";
  if (!std::isfinite(site.distance)) return ", where " + array + " gets a NaN or infinity";
  return concat(", where ", array, " differs",
                site.distance == 0 ? "" : " by " + distance_text(site.distance));
}

/// One launch of either side is enough, as it may be several on the other.
bool same_launch(const Site& a, const Site& b) {
  const auto shared = [&](std::size_t side) {
    return a.launch[side] >= 0 && a.launch[side] == b.launch[side];
  };
  return a.rank == b.rank && (shared(0) || shared(1));
}

/// An array that ends far apart, though no note says where that came from.
const ArrayHistory* unexplained_array(const Result& result) {
  for (const ArrayHistory* array : judged_arrays(*result.programs)) {
    const auto explains = [&](const Finding& finding) {
      const auto name = finding.names.find("array");
      return finding.kind == FindingKind::contained_difference && name != finding.names.end() &&
             name->second == array->names[1];
    };
    if (array->last_distance < far_apart) break;
    if (std::none_of(result.findings.begin(), result.findings.end(), explains)) return array;
  }
  return nullptr;
}

std::string on_parting(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const auto& [first, suspect, first_nan] = programs.divergence;
  std::string text;
  if (suspect) {
    text = "The suspect is " + place_of(programs, *suspect) + effect_at(*suspect);
    if (first && !same_launch(*first, *suspect)) {
      const bool measured = first->distance > 0 && std::isfinite(first->distance);
      text +=
          concat("; an earlier difference", measured ? " of " + distance_text(first->distance) : "",
                 ", in ", brief_name(first->kernel[1]), ", is not to blame");
    }
  } else if (first) {
    text = "They part in " + place_of(programs, *first) + effect_at(*first);
    if (result.find(FindingKind::two_origins) != nullptr) {
      text += "; the suspect is one of two kernels, named below";
    } else if (const Finding* threshold = result.find(FindingKind::threshold)) {
      const auto kernel = threshold->names.find("kernel");
      text += concat("; they part widely when integers flip",
                     kernel == threshold->names.end() ? "" : " in " + brief_name(kernel->second),
                     ", which rounding can cause");
    } else if (result.verdict == Verdict::not_repeatable || result.verdict == Verdict::failed) {
      text += "; no kernel is a suspect";
    } else if (const ArrayHistory* array = unexplained_array(result)) {
      text += concat("; no kernel is a suspect, as no write stands out, yet ",
                     array_name(array->names), " ends far apart");
    } else {
      text += "; no kernel is a suspect, as nothing larger than rounding spreads";
    }
  } else if (!judged_arrays(programs).empty()) {
    text = "No write to a paired array differs";
  }
  if (first_nan && !(suspect && same_launch(*suspect, *first_nan))) {
    text += (text.empty() ? "The" : "; the") +
            (" first NaN comes from " + place_of(programs, *first_nan));
  }
  return text.empty() ? text : text + ".";
}

/// Such as "loses 9.65 ms in kernels, most in calc_dt (5.04)". Nothing if that is little of the
/// gap.
std::string part_of_gap(const ProgramComparison& programs, const TimeAccount& account,
                        bool outside) {
  constexpr double least_share = 0.1;
  const double lost =
      outside ? account.whole.lost() - account.kernels.lost() : account.kernels.lost();
  const TimeLine* largest = nullptr;
  for (const TimeLine& line : account.parts) {
    if (line.outside == outside &&
        (largest == nullptr || line.lost() * lost > largest->lost() * lost)) {
      largest = &line;
    }
  }
  if (largest == nullptr || std::abs(lost) < least_share * std::abs(account.whole.lost()))
    return "";
  const std::string& name = largest->names[1];
  const std::string where = name.empty()
                                ? concat("in ", programs.contestants[0], "'s ", largest->names[0])
                            : outside && name == "host" ? "on the host"
                                                        : "in " + name;
  return concat(lost > 0 ? "loses " : "gains ", significant(std::abs(lost), 3), " ms ",
                outside ? "outside" : "in", " kernels, most ", where, " (",
                significant(std::abs(largest->lost()), 3), ")");
}

std::string on_time(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const TimeAccount account = account_of(result, programs.kernels.size());
  const TimeLine& whole = account.whole;
  if (!(whole.ms[0] > 0 && whole.ms[1] > 0)) {
    return result.verdict == Verdict::failed ? "" : "The programs were not timed.";
  }
  // The ratio is the median over pairs of runs, and the times are of each side's median run.
  const double of_medians = whole.ms[1] / whole.ms[0];
  const double ratio = result.ratio ? result.ratio->median : of_medians;
  const bool times_fit = std::abs(ratio / of_medians - 1) <= level_margin;
  const BackendResult* timed = timed_backend(result, programs.contestants[1]);
  const std::size_t runs = timed != nullptr ? timed->samples_ms.size() : 0;
  std::string basis =
      concat(significant(whole.ms[1], 3), " ms against ", significant(whole.ms[0], 3));
  if (result.ratio && !times_fit) {
    basis = concat("between ", fixed(result.ratio->low, 2), " and ", fixed(result.ratio->high, 2));
  } else if (!result.ratio && runs > 0) {
    basis += runs == 1 ? ", in a single run" : concat(", in only ", runs, " runs");
  }
  std::string text = concat(programs.contestants[1], " takes ", fixed(ratio, 2), " times ",
                            programs.contestants[0], "'s time",
                            programs.outside.empty() ? " in kernels" : "", " (", basis, ")");
  if (result.gate == Gate::failed) text += ", which fails the gate";
  if (account.level && times_fit) return text + ": there is no gap to explain.";
  if (account.within_noise) return text + ", a gap within the scatter of the runs.";
  if (account.level) return text + ", though their median runs are level.";
  std::vector<std::string> parts{part_of_gap(programs, account, false),
                                 part_of_gap(programs, account, true)};
  parts.erase(std::remove(parts.begin(), parts.end(), ""), parts.end());
  return concat(text, ": it ", join(parts, ", and "), ".");
}

}  // namespace

std::vector<std::string> three_sentences(const Result& result) {
  std::vector<std::string> sentences{on_agreement(result), on_parting(result), on_time(result)};
  sentences.erase(std::remove(sentences.begin(), sentences.end(), ""), sentences.end());
  return sentences;
}

}  // namespace parity::report
