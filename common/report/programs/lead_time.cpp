#include <algorithm>
#include <cmath>

#include "parity/error.hpp"
#include "report/facts.hpp"
#include "report/html/plots.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/lead.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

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

}  // namespace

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

}  // namespace parity::report
