// Splits a gap among the kernels and the time outside them, and each part among its suspects.
#include "explain/causes/slow.hpp"

#include <algorithm>

#include "parity/statistics.hpp"

namespace parity::causes {
namespace {

constexpr double smallest_gap = 0.03;
constexpr std::size_t most_causes = 3;
constexpr std::size_t most_inspected_pairs = 12;
/// Of the whole gap, for a cause to be shown and for the unexplained rest to be.
constexpr double smallest_share = 0.08;
constexpr double smallest_unknown_share = 0.35;
/// Of one kernel's gap, for a suspect to be blamed.
constexpr double smallest_part = 0.25;

struct Gap {
  std::string slower;
  std::string faster;
  double ms = 0;
  double fraction = 0;
  bool maybe_noise = false;
};

std::optional<Gap> gap_of(const Result& row, const std::string& contestant) {
  const auto baseline = row.backends.find(row.baseline);
  if (baseline == row.backends.end()) return std::nullopt;
  const BackendResult& other = row.backends.at(contestant);
  const MainLoop* loop =
      row.programs && row.programs->main_loop ? &*row.programs->main_loop : nullptr;
  const auto loop_ms = [&](int side) {
    return loop->samples_ms[side].empty() ? 0 : median(loop->samples_ms[side]);
  };
  const double baseline_ms = loop != nullptr ? loop_ms(0) : baseline->second.median_ms;
  const double other_ms = loop != nullptr ? loop_ms(1) : other.median_ms;
  const std::optional<Interval>& interval = loop != nullptr ? loop->ratio : other.ratio;
  if (baseline_ms <= 0 || other_ms <= 0 || (!interval && !row.programs)) return std::nullopt;
  const double ratio = interval ? interval->median : other_ms / baseline_ms;
  Gap gap{contestant, row.baseline, baseline_ms * std::abs(ratio - 1),
          std::max(ratio, 1 / ratio) - 1, interval && interval->low <= 1 && interval->high >= 1};
  if (ratio < 1) std::swap(gap.slower, gap.faster);
  return gap;
}

double lost_ms(const Both<Kernels>& pair) { return device_ms(pair[0]) - device_ms(pair[1]); }

/// The slower side first in each pair, and the pair that loses most first.
std::vector<Both<Kernels>> ranked_pairs(const Result& row, const std::string& contestant,
                                        const Gap& gap) {
  std::vector<Both<Kernels>> pairs = paired_kernels(row, contestant);
  if (gap.slower == contestant) {
    for (Both<Kernels>& pair : pairs) pair[0].swap(pair[1]);
  }
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& a, const auto& b) { return lost_ms(a) > lost_ms(b); });
  return pairs;
}

/// Collects causes, and joins those of one kind: they have one remedy.
class Ledger {
 public:
  /// Gives `ms` to the suspects in order. `unknown` gets what none of them can account for.
  void share_out(double ms, const std::vector<Suspect>& suspects, const Finding& place,
                 const Finding& unknown, double least = smallest_part) {
    double left = ms;
    for (const Suspect& suspect : suspects) {
      const double taken = std::min(suspect.ms, left);
      if (taken < least * ms) continue;
      add(suspect.finding, place, taken);
      left -= taken;
      // Costs are rough, so a small rest is no evidence of a second cause.
      if (left < 1.4 * least * ms) return;
    }
    add(unknown, place, left);
  }

  void add(Finding finding, const Finding& place, double ms) {
    const auto same = std::find_if(entries_.begin(), entries_.end(), [&](const Finding& entry) {
      return remedy_of(entry) == remedy_of(finding);
    });
    if (same != entries_.end()) {
      same->figures["ms"] += ms;
      if (place.names.count("kernel") > 0) ++same->figures["other_kernels"];
      return;
    }
    finding.names.insert(place.names.begin(), place.names.end());
    finding.figures.insert(place.figures.begin(), place.figures.end());
    finding.figures["ms"] = ms;
    entries_.push_back(std::move(finding));
  }

  std::vector<Finding> largest(double gap_ms) const {
    double whole = 0;
    for (const Finding& entry : entries_) whole += entry.figures.at("ms");
    std::vector<Finding> found;
    for (Finding entry : entries_) {
      const double share = entry.figures["share"] = entry.figures["ms"] / std::max(whole, gap_ms);
      if (share >= (is_known(entry) ? smallest_share : smallest_unknown_share))
        found.push_back(entry);
    }
    std::stable_sort(found.begin(), found.end(), [](const Finding& a, const Finding& b) {
      return std::pair(is_known(a), a.figures.at("ms")) >
             std::pair(is_known(b), b.figures.at("ms"));
    });
    found.resize(std::min(found.size(), most_causes));
    return found;
  }

 private:
  static FindingKind remedy_of(const Finding& finding) {
    return finding.kind == FindingKind::reduction_tile ? FindingKind::tile : finding.kind;
  }
  static bool is_known(const Finding& finding) {
    return finding.kind != FindingKind::unknown_in_kernel &&
           finding.kind != FindingKind::unknown_outside_kernels;
  }

  std::vector<Finding> entries_;
};

Finding place_of(const Work& slow, const Work& fast) {
  return {{},
          Effect::cause,
          {{"kernel", slow.longest.name}, {"policy", slow.dispatch.policy}},
          {{"kernel_ms", slow.ms},
           {"other_kernel_ms", fast.ms},
           {"block", slow.block_threads()},
           {"rank", slow.dispatch.rank}}};
}

Finding unknown_in(const Work& slow, const Work& fast) {
  Finding unknown{FindingKind::unknown_in_kernel, Effect::cause};
  for (const FindingKind kind : unconfirmed_suspects(slow, fast))
    unknown.names["maybe " + name_of(kind)] = name_of(kind);
  const Tally& stalls = slow.total.stalls;
  const auto most =
      std::max_element(stalls.begin(), stalls.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  if (most != stalls.end()) {
    unknown.names["stall"] = most->first;
    unknown.figures["stalled"] = most->second;
  }
  return unknown;
}

/// Returns the time that the slower side loses in kernels, less what it gains.
double charge_kernels(const std::vector<Both<Kernels>>& pairs, const DeviceLimits& device,
                      Ledger& ledger) {
  double inside_ms = 0;
  double unpaired_ms = 0;
  Kernels extra;
  for (const Both<Kernels>& pair : pairs) {
    inside_ms += lost_ms(pair);
    if (pair[0].empty() || pair[1].empty()) {
      unpaired_ms += lost_ms(pair);
      extra.insert(extra.end(), pair[0].begin(), pair[0].end());
    } else if (lost_ms(pair) > smallest_gap * device_ms(pair[1])) {
      const Work slow(pair[0]);
      const Work fast(pair[1]);
      ledger.share_out(lost_ms(pair), kernel_suspects(slow, fast, device), place_of(slow, fast),
                       unknown_in(slow, fast));
    }
  }
  if (unpaired_ms > 0) {
    ledger.add({FindingKind::extra_kernels, Effect::cause},
               {{},
                Effect::cause,
                {{"kernel", Work(extra).longest.name}},
                {{"other_kernels", static_cast<double>(extra.size() - 1)}}},
               unpaired_ms);
  }
  return inside_ms;
}

/// Where whole programs leave the card idle, how much longer the slower one does.
Tally idle_gaps(const Result& row, const Gap& gap) {
  Tally gaps;
  if (!row.programs) return gaps;
  const int slow = gap.slower == row.baseline ? 0 : 1;
  for (const TimeShare& share : row.programs->outside) {
    if (!share.names[0].empty()) gaps[share.names[0][0]] = share.ms[slow] - share.ms[1 - slow];
  }
  return gaps;
}

}  // namespace

std::vector<Both<Kernels>> kernels_behind_gap(const Result& row, const std::string& contestant) {
  const std::optional<Gap> gap = gap_of(row, contestant);
  if (!gap || gap->fraction <= smallest_gap || gap->maybe_noise ||
      (row.programs && gap->slower == row.baseline))
    return {};
  std::vector<Both<Kernels>> found;
  double found_ms = 0;
  for (Both<Kernels> pair : ranked_pairs(row, contestant, *gap)) {
    if (lost_ms(pair) < 0.02 * gap->ms || found.size() == most_inspected_pairs) break;
    if (pair[0].empty() || pair[1].empty()) continue;
    found_ms += lost_ms(pair);
    if (gap->slower == contestant) pair[0].swap(pair[1]);
    found.push_back(pair);
  }
  if (found_ms < smallest_share * gap->ms) found.clear();
  return found;
}

std::vector<Finding> why_slower(const Result& row, const std::string& contestant) {
  const std::optional<Gap> gap = gap_of(row, contestant);
  if (!gap)
    return row.programs ? std::vector<Finding>{{FindingKind::not_timed, Effect::cause}}
                        : std::vector<Finding>();
  Finding lead{FindingKind::gap,
               Effect::cause,
               {{"slower", gap->slower}, {"faster", gap->faster}},
               {{"fraction", gap->fraction}, {"ms", gap->ms}}};
  if (gap->fraction <= smallest_gap || gap->maybe_noise) {
    lead.kind = gap->fraction <= smallest_gap ? FindingKind::no_gap : FindingKind::noisy_gap;
    lead.figures["smallest"] = smallest_gap;
    return {lead};
  }
  if (row.programs && gap->slower == row.baseline) {
    lead.kind = FindingKind::baseline_slower;
    return {lead};
  }
  const BackendResult& slow = row.backends.at(gap->slower);
  const BackendResult& fast = row.backends.at(gap->faster);
  const auto whole = [](const BackendResult& side) {
    return side.profile && side.profile->dropped_records == 0;
  };
  if (!whole(slow) || !whole(fast)) {
    lead.kind = FindingKind::gap_without_profile;
    return {lead};
  }

  Ledger ledger;
  const double inside_ms = charge_kernels(ranked_pairs(row, contestant, *gap),
                                          slow.profile->device.value_or(DeviceLimits{}), ledger);
  if (gap->ms > inside_ms) {
    // A whole program has many causes at once, and their costs are measured.
    ledger.share_out(gap->ms - inside_ms, host_suspects(slow, fast, idle_gaps(row, *gap)), {},
                     {FindingKind::unknown_outside_kernels, Effect::cause},
                     row.programs ? smallest_share : smallest_part);
  }
  lead.figures["kernels_ms"] = device_ms(all_kernels(*slow.profile));
  lead.figures["other_kernels_ms"] = device_ms(all_kernels(*fast.profile));
  std::vector<Finding> findings = ledger.largest(gap->ms);
  if (findings.empty()) findings.push_back({FindingKind::unknown_gap, Effect::cause});
  findings.insert(findings.begin(), lead);
  for (Finding& finding : findings) finding.names.insert(lead.names.begin(), lead.names.end());
  return findings;
}

}  // namespace parity::causes
