#include <algorithm>
#include <cmath>

#include "parity/error.hpp"
#include "parity/statistics.hpp"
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
      outside ? account.loop.lost() - account.kernels.lost() : account.kernels.lost();
  const TimeLine* largest = nullptr;
  for (const TimeLine& line : account.parts) {
    if (line.outside == outside &&
        (largest == nullptr || line.lost() * lost > largest->lost() * lost)) {
      largest = &line;
    }
  }
  if (largest == nullptr || std::abs(lost) < least_share * std::abs(account.loop.lost())) return "";
  const std::string& name = largest->names[1];
  const std::string where = name.empty()
                                ? concat("in ", programs.contestants[0], "'s ", largest->names[0])
                            : outside && name == "host" ? "on the host"
                                                        : "in " + name;
  return concat(lost > 0 ? "loses " : "gains ", significant(std::abs(lost), 3), " ms ",
                outside ? "outside" : "in", " kernels, most ", where, " (",
                significant(std::abs(largest->lost()), 3), ")");
}

/// The time of one part of the runs.
struct Timed {
  Both<std::vector<double>> samples;
  std::optional<Interval> interval;

  /// The median over pairs of runs, or else of each side's.
  double ratio() const { return interval ? interval->median : of_medians(); }
  double of_medians() const { return median(samples[1]) / median(samples[0]); }
  bool times_fit() const { return std::abs(ratio() / of_medians() - 1) <= level_margin; }
  bool is_known() const {
    return !samples[0].empty() && !samples[1].empty() && median(samples[0]) > 0;
  }

  std::string basis(std::int64_t steps) const {
    if (interval && !times_fit())
      return concat("between ", fixed(interval->low, 2), " and ", fixed(interval->high, 2));
    const auto time = [&](std::size_t side) {
      return significant(
          median(samples[side]) / static_cast<double>(std::max<std::int64_t>(steps, 1)), 3);
    };
    const std::size_t runs = samples[1].size();
    return concat(time(1), " ms against ", time(0),
                  steps > 0 ? concat(" for each of ", steps, " steps") : "",
                  interval    ? ""
                  : runs == 1 ? ", in a single run"
                              : concat(", in only ", runs, " runs"));
  }
};

Timed whole_run(const Result& result) {
  Timed whole{{}, result.ratio};
  for (const std::size_t side : {0, 1}) {
    const BackendResult* timed = timed_backend(result, result.programs->contestants[side]);
    if (timed != nullptr)
      whole.samples[side] =
          timed->samples_ms.empty() ? std::vector{timed->median_ms} : timed->samples_ms;
  }
  return whole;
}

std::string why_the_gap(const Result& result, bool times_fit) {
  const ProgramComparison& programs = *result.programs;
  const TimeAccount account = account_of(result, programs.kernels.size());
  if (account.level && times_fit) return ": there is no gap to explain.";
  if (account.within_noise) return ", a gap within the scatter of the runs.";
  if (account.level) return ", though their median runs are level.";
  std::vector<std::string> parts{part_of_gap(programs, account, false),
                                 part_of_gap(programs, account, true)};
  parts.erase(std::remove(parts.begin(), parts.end(), ""), parts.end());
  return concat(": it ", join(parts, ", and "), ".");
}

}  // namespace

std::string on_time(const Result& result) {
  const ProgramComparison& programs = *result.programs;
  const auto& [a, b] = programs.contestants;
  const Timed whole = whole_run(result);
  if (!whole.is_known())
    return result.verdict == Verdict::failed ? "" : "The programs were not timed.";
  const char* gate = result.gate == Gate::failed ? " That fails the gate." : "";
  const std::optional<MainLoop>& found = programs.main_loop;
  const Timed loop = found ? Timed{found->samples_ms, found->ratio} : Timed{};
  if (!loop.is_known()) {
    return concat(b, " takes ", fixed(whole.ratio(), 2), " times ", a, "'s time (", whole.basis(0),
                  ')', why_the_gap(result, whole.times_fit()), gate);
  }
  return concat(b, found->repeats ? "'s main loop takes " : "'s kernels take ",
                fixed(loop.ratio(), 2), " times ", a, "'s time (", loop.basis(found->steps), ')',
                why_the_gap(result, loop.times_fit()), " The whole run takes ",
                fixed(whole.ratio(), 2), " times.", gate);
}

}  // namespace parity::report
