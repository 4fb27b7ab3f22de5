#include "programs/blame/culprit_list.hpp"

#include "core/model/add_once.hpp"

namespace parity::programs {
namespace {

/// A repair may leave some of a mistake behind, which a later site then seems to make: what went by
/// way of the host, what was not yet written, or the rest of a split kernel's work.
void doubt_consequences(std::vector<Difference>& culprits) {
  for (std::size_t later = 1; later < culprits.size(); ++later) {
    Site& site = culprits[later].site;
    const auto before = culprits.begin() + static_cast<std::ptrdiff_t>(later);
    const auto is_same_kernel = [&](const Difference& earlier) {
      return !site.kernel[1].empty() && earlier.site.kernel[1] == site.kernel[1];
    };
    if (std::any_of(culprits.begin(), before, is_same_kernel)) {
      culprits.erase(before);
      --later;
      continue;
    }
    const auto may_cause_it = [&](const Difference& earlier) {
      return !earlier.site.confirmed || earlier.may_leave_more ||
             !culprits[later].unlike_inputs.empty() ||
             (earlier.site.array[1] == site.array[1] && earlier.site.kernel[0] == site.kernel[0]) ||
             earlier.is_gap;
    };
    const bool is_plain = !culprits[later].is_gap &&
                          (site.misstep == Misstep::kernel || site.misstep == Misstep::reduction ||
                           site.misstep == Misstep::upload);
    site.confirmed =
        site.confirmed && is_plain && std::none_of(culprits.begin(), before, may_cause_it);
  }
  // Where most of the repairs only make up for one another, their order says little.
  const auto is_confirmed = [](const Difference& one) { return one.site.confirmed; };
  if (2 * static_cast<std::size_t>(std::count_if(culprits.begin(), culprits.end(), is_confirmed)) <
      culprits.size()) {
    for (Difference& culprit : culprits) culprit.site.confirmed = false;
  }
}

/// Repairing the first reader of a wrong array works too, where the array's own repair does not.
bool may_pass_it_on(const Difference& culprit, const Trial& snapped, InputFinder& inputs) {
  const auto is_source = [&](const Differences::value_type& entry) {
    const Difference& other = entry.second;
    return other.lasts_from && other.is_before(culprit) && !other.is_gap && !other.is_one_sided &&
           !is_table(other) && other.site.array[1] != culprit.site.array[1];
  };
  const Differences& all = snapped.seen.differences;
  return !culprit.unlike_inputs.empty() && std::any_of(all.begin(), all.end(), is_source) &&
         inputs.may_read(
             {culprit.kernels_of_b, {culprit.unlike_inputs.begin(), culprit.unlike_inputs.end()}});
}

/// The site's repair has mended them all, so it does not show which of them was wrong.
void name_all_repaired(Difference& culprit) {
  if (culprit.site.misstep == Misstep::kernel) culprit.name_too(culprit.ever_by);
}

/// Once one of a row of kernels is wrong, B's place in the row is lost, and the others seem to be
/// left out.
bool may_only_seem_left_out(const Difference& culprit, const std::vector<Difference>& all) {
  return culprit.site.misstep == Misstep::missing_launch &&
         std::any_of(all.begin(), all.end(), [](const Difference& one) { return !one.is_gap; });
}

}  // namespace

void weigh_and_order(std::vector<Difference>& culprits, const Trial& snapped, InputFinder& inputs) {
  const auto is_earlier = [](const Difference& a, const Difference& b) { return a.is_before(b); };
  for (Difference& culprit : culprits) {
    Site& site = culprit.site;
    if (site.confirmed) name_all_repaired(culprit);
    if (may_only_seem_left_out(culprit, culprits)) site.confirmed = false;
    if (site.confirmed && culprit.is_sure && site.misstep != Misstep::missing_launch)
      inputs.narrow(culprit);
    for (const std::string& input : culprit.ignored_inputs) add_once(site.other_inputs, input);
    // A write that B lacks may be needless, and have nothing to do with so faint a difference.
    if (is_nearly_rounding(snapped) && culprit.is_gap) culprit.is_sure = false;
    // That B leaves a launch out shows in the run itself, whatever its tables are.
    if (site.confirmed && site.misstep == Misstep::missing_launch)
      site.other_inputs = culprit.ignored_inputs;
    // A table may only change what another repair has to put right.
    if (is_table(culprit) && culprits.size() > 1) site.confirmed = false;
    site.confirmed = site.confirmed && culprit.is_sure && site.other_inputs.empty() &&
                     !may_pass_it_on(culprit, snapped, inputs);
  }
  std::stable_sort(culprits.begin(), culprits.end(), is_earlier);
  doubt_consequences(culprits);
  // A table of indices often differs on purpose.
  const auto rank = [](const Difference& one) {
    return std::pair(!one.site.confirmed && may_be_meant(one), !one.is_sure);
  };
  std::stable_sort(culprits.begin(), culprits.end(),
                   [&](const Difference& a, const Difference& b) { return rank(a) < rank(b); });
}

}  // namespace parity::programs
