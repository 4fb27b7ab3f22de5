// Some of the sites whose repairs make the results agree are harmless. So they are repaired one
// more at a time, and each is left out again to see that it is needed.
#include "programs/blame/experiments.hpp"

#include <utility>

#include "core/model/add_once.hpp"
#include "parity/error.hpp"
#include "parity/system.hpp"
#include "programs/blame/agreement.hpp"
#include "programs/blame/culprit_list.hpp"
#include "programs/blame/likeliest.hpp"

namespace parity::programs {
namespace {

constexpr int most_runs = 14;

/// With the options that would settle it.
std::optional<Finding> doubt_of_order(const Trial& trial) {
  std::vector<std::string> options;
  for (const auto& [key, difference] : trial.seen.differences) {
    if (!difference.reordered_by.empty())
      add_once(options, "--any-order " + shell_word(difference.reordered_by));
  }
  if (options.empty()) return std::nullopt;
  return Finding{FindingKind::in_another_order, Effect::doubt, {{"options", join(options, " ")}}};
}

bool differs_only_in_print(const Trial& trial) {
  return score_of(trial).first == 0 && trial.seen.differences.empty() &&
         trial.judgement.find(FindingKind::line_differs) != nullptr;
}

/// One kernel of B's may do the work of several of A's, such as a template's instances. The last of
/// those repairs can hide the need for the first.
bool is_one_mistake(const Differences& all, const SiteKey& key, const SiteKey& other) {
  const Both<const Site*> sites = {&all.at(key).site, &all.at(other).site};
  return sites[0] == sites[1] ||
         (sites[0]->misstep == Misstep::kernel && sites[1]->misstep == Misstep::kernel &&
          sites[0]->kernel[1] == sites[1]->kernel[1] && sites[0]->array == sites[1]->array);
}

void list_own_errors(const Trial& trial, Conclusion& conclusion) {
  std::map<std::string, OwnError> errors = trial.seen.own_errors;
  for (const Difference& culprit : conclusion.culprits) {
    const Site& site = culprit.site;
    if (site.distance > 0 && !site.kernel[1].empty())
      errors[site.kernel[1]] = {site.kernel[1], site.distance, culprit.rounding};
  }
  for (const auto& [kernel, error] : errors) conclusion.own_errors.push_back(error);
  std::stable_sort(conclusion.own_errors.begin(), conclusion.own_errors.end(),
                   [](const OwnError& a, const OwnError& b) { return a.distance > b.distance; });
}

class Search {
 public:
  Search(const Experiment& experiment, const ReadTest& may_read)
      : trials_(experiment),
        inputs_(may_read, trials_.writers()),
        found_(seek_agreement(trials_)) {}

  Conclusion run() {
    const Trial& snapped = found_.snapped;
    const Trial& repaired = found_.repaired;
    conclusion_.judgement = snapped.judgement;
    if (is_rounding(snapped)) {
      conclusion_.first = snapped.seen.first;
      list_own_errors(snapped, conclusion_);
      if (const SeenHabit* odd = snapped.seen.first_habit()) {
        conclusion_.culprits = {*odd->shown};
        conclusion_.doubts = {{odd->habit.may_be_of_index() ? FindingKind::perhaps_an_index
                                                            : FindingKind::unlike_rounding,
                               Effect::doubt,
                               {{"kernel", odd->shown->site.kernel[1]}}}};
      } else {
        conclusion_.answer = Conclusion::Answer::rounding_only;
      }
      return conclusion_;
    }
    conclusion_.first = earliest_in(snapped);
    const bool has_helped = score_of(repaired) < score_of(snapped);
    if (has_helped) {
      narrow_down(snapped, repaired);
    } else {
      has_suspects_ = !repaired.seen.differences.empty();
    }
    const Trial& best = has_helped ? repaired : snapped;
    const bool is_explained = agrees(best) || explain_rest(snapped, best);
    // The mistake may have come by way of what could not be compared.
    if (!is_explained || score_of(best).second > score_of(snapped).second ||
        best.judgement.find(FindingKind::no_counterpart) != nullptr ||
        best.judgement.find(FindingKind::value_without_counterpart) != nullptr) {
      for (Difference& culprit : conclusion_.culprits) culprit.site.confirmed = false;
    }
    conclude(snapped, best);
    if (!conclusion_.culprits.empty() && !conclusion_.culprits.front().site.confirmed)
      inputs_.narrow(conclusion_.culprits.front());
    return conclusion_;
  }

 private:
  void narrow_down(const Trial& snapped, const Trial& repaired) {
    const auto is_enough = [&](const Trial& trial) {
      return score_of(trial) <= score_of(repaired);
    };
    Repairs some = found_.repairs.nowhere();
    std::vector<SiteKey> order;
    std::set<SiteKey> tried;
    std::set<SiteKey> tried_lately;  // since the last repair that helped
    std::set<SiteKey> taken_blind;   // B failed both with and without
    Trial trial = snapped;
    while (!is_enough(trial) && trials_.count() < most_runs) {
      std::optional<SiteKey> next =
          likeliest_repair(trial.seen.differences, repaired.seen.differences, tried);
      // A larger mistake, now repaired, may have hidden what an earlier repair did.
      if (!next)
        next = likeliest_repair(trial.seen.differences, repaired.seen.differences, tried_lately);
      if (!next) break;
      tried.insert(*next);
      tried_lately.insert(*next);
      Repairs more = some;
      more.sites.insert(*next);
      Trial with_it =
          more.sites.size() == repaired.seen.differences.size() ? repaired : trials_.run(more);
      // A needless repair may do harm, which further repairs would then seem to be needed for.
      if (end_alike(with_it, trial) || does_harm(with_it, trial)) continue;
      if (with_it.failure) taken_blind.insert(*next);
      order.push_back(*next);
      tried_lately = more.sites;
      std::tie(some, trial) = std::pair(std::move(more), std::move(with_it));
    }
    if (!is_enough(trial)) {
      has_suspects_ = !tried.empty();
      return;
    }
    std::set<SiteKey> needed;
    for (const SiteKey& key : order) {
      if (some.sites.count(key) == 0) continue;
      Repairs fewer = some;
      for (const SiteKey& other : some.sites) {
        if (is_one_mistake(repaired.seen.differences, key, other)) fewer.sites.erase(other);
      }
      // That run has been made already.
      const bool is_known =
          fewer.sites.empty() || (&key == &order.back() && some.sites.size() == order.size());
      if (!is_known && trials_.count() >= 2 * most_runs) continue;
      Trial without = is_known ? snapped : trials_.run(fewer);
      if (is_known || !is_enough(without)) {
        needed.insert(key);
        if (taken_blind.count(key) > 0 && !without.failure) trial = std::move(without);
      } else {
        some = fewer;
        trial = std::move(without);
      }
    }
    for (const SiteKey& key : some.sites) {
      // With no needless repair to disturb it.
      const Trial& clearest = trial.seen.differences.count(key) > 0 ? trial : repaired;
      Difference culprit = clearest.seen.differences.at(key);
      // If other repairs change what it makes, it was not given A's inputs.
      const auto in_all = repaired.seen.differences.find(key);
      culprit.site.confirmed = needed.count(key) > 0 && is_repeated(culprit, in_all->second);
      culprit.is_sure = culprit.is_sure && taken_blind.count(key) == 0;
      conclusion_.culprits.push_back(culprit);
    }
    conclusion_.repairs = some;
  }

  void add_observed(Site site) {
    // The host may have read an array before its repair.
    if (site.misstep == Misstep::host_output && !conclusion_.culprits.empty()) return;
    site.confirmed = true;
    Difference& culprit = conclusion_.culprits.emplace_back();
    culprit.site = std::move(site);
    culprit.where.process = none;
    culprit.is_sure = true;
  }

  /// What no repair of an array can mend. Gives whether that accounts for what is left.
  bool explain_rest(const Trial& snapped, const Trial& trial) {
    if (trial.failure) return false;
    const Finding* stale = trial.judgement.find(FindingKind::copied_by_one_side);
    const bool is_all_seen = trial.judgement.coverage.in_doubt == 0 &&
                             trial.judgement.find(FindingKind::untraced) == nullptr &&
                             trial.judgement.find(FindingKind::judged_by_sequel) == nullptr;
    Site site;
    site.launch = {-1, -1};
    if (has_suspects_ && score_of(trial) < score_of(snapped)) return false;
    const std::optional<Site>& apart = trial.seen.steps_apart;
    // Runs of other lengths never agree, so they cannot show which of many repairs were needed.
    const bool has_spare_sites = !conclusion_.culprits.empty() &&
                                 trial.seen.differences.size() > conclusion_.culprits.size();
    if (apart && !has_suspects_ && !has_spare_sites && apart->values[0] != apart->values[1]) {
      // Nothing is snapped from there on, which is enough to account for so little.
      if (is_nearly_rounding(trial)) return false;
      site = *apart;
    } else if (score_of(trial).first == 0 && stale != nullptr) {
      site.misstep = Misstep::stale_copy;
      site.array[1] = stale->names.at("array");
    } else if (score_of(trial).first == 0 && is_all_seen) {
      site.misstep = Misstep::host_output;
      if (trial.seen.lone_reduction && conclusion_.culprits.empty()) {
        // Either may have made what is printed.
        add_observed(site);
        add_observed(*trial.seen.lone_reduction);
        std::swap(conclusion_.culprits[0], conclusion_.culprits[1]);
        return false;
      }
    } else {
      return false;
    }
    // What was repaired before it may have caused it.
    if (!std::all_of(conclusion_.culprits.begin(), conclusion_.culprits.end(),
                     [](const Difference& one) { return one.is_sure; }))
      return false;
    add_observed(site);
    return true;
  }

  /// Where every array ends right, the suspects are the values that B's host is handed.
  Differences suspects_in(const Trial& snapped) const {
    Differences values;
    for (const auto& entry : found_.unrepaired) {
      if (entry.second.site.misstep == Misstep::reduction) values.insert(entry);
    }
    const Judgement& found = snapped.judgement;
    const bool lacks_value =
        agrees(snapped) && found.find(FindingKind::value_without_counterpart) != nullptr;
    const bool arrays_agree =
        !snapped.failure && found.find(FindingKind::result_differs) == nullptr;
    if (lacks_value || (arrays_agree && !values.empty())) return values;
    if (found_.unrepaired.empty()) return found_.first_repaired;
    Differences open;
    for (const auto& entry : found_.unrepaired) {
      if (entry.second.lasts_from && found_.harmless.count(entry.first) == 0) open.insert(entry);
    }
    return open;
  }

  Difference suspect_among(const Differences& suspects) const {
    const auto found =
        found_.first_that_matters ? suspects.find(*found_.first_that_matters) : suspects.end();
    return found != suspects.end() ? found->second.earliest()
                                   : likeliest_suspect(suspects, found_.first_repaired);
  }

  /// Nothing is repaired before the first mistake, so the first run must have shown it too.
  /// Gives whether it did not.
  bool replace_artefacts() {
    const Difference& first = conclusion_.culprits.front();
    const auto shows_it = [&](const auto& entry) { return is_repeated(first, entry.second); };
    if (first.site.confirmed || first.where.process == none || found_.unrepaired.empty() ||
        std::any_of(found_.unrepaired.begin(), found_.unrepaired.end(), shows_it))
      return false;
    conclusion_.culprits = {suspect_among(found_.unrepaired)};
    return true;
  }

  void conclude(const Trial& snapped, const Trial& best) {
    std::vector<Difference>& culprits = conclusion_.culprits;
    const auto is_sure = [](const Difference& one) { return one.is_sure; };
    const auto is_confirmed = [](const Difference& one) { return one.site.confirmed; };
    weigh_and_order(culprits, snapped, inputs_);
    const bool may_be_needed =
        needs_its_differences(snapped, best) ||
        (trials_.has_spoilt() && std::any_of(culprits.begin(), culprits.end(), is_sure) &&
         std::none_of(culprits.begin(), culprits.end(), is_confirmed));
    if (may_be_needed) {
      for (Difference& culprit : culprits) culprit.is_sure = culprit.site.confirmed = false;
    }
    if (std::any_of(culprits.begin(), culprits.end(), is_sure) && !agrees(snapped)) {
      conclusion_.answer = Conclusion::Answer::differs;
      replace_artefacts();
      return list_own_errors(best, conclusion_);
    }
    const bool is_unchanged = culprits.empty() || !replace_artefacts();
    if (const std::optional<Finding> order = doubt_of_order(best); order && !agrees(snapped)) {
      conclusion_.doubts.push_back(*order);
    } else if (!culprits.empty() && is_unchanged && !agrees(snapped) && !may_be_needed) {
      const Site& site = culprits.front().site;
      conclusion_.doubts.push_back({FindingKind::near_rounding,
                                    Effect::doubt,
                                    {{"kernel", site.kernel[site.kernel[1].empty() ? 0 : 1]}},
                                    {{"distance", site.distance}}});
    } else if (snapped.failure) {
      conclusion_.doubts.push_back(*snapped.failure);
    } else if (agrees(snapped) || differs_only_in_print(snapped)) {
      culprits.clear();
      conclusion_.suspects_no_kernel = true;
      for (Finding finding : snapped.judgement.findings) {
        if (std::exchange(finding.effect, Effect::doubt) != Effect::note)
          conclusion_.doubts.push_back(finding);
      }
    } else {
      conclusion_.doubts.push_back({FindingKind::not_repaired,
                                    Effect::doubt,
                                    {},
                                    {{"count", best.judgement.coverage.differing}}});
    }
    if (!culprits.empty()) return;
    if (const Differences suspects = suspects_in(snapped); has_suspects_ && !suspects.empty()) {
      culprits = {suspect_among(suspects)};
    } else if (const Finding* moved = snapped.judgement.find(FindingKind::reordered);
               moved != nullptr && !agrees(snapped)) {
      // Lockstep took the wrong places for a layout.
      Difference& suspect = culprits.emplace_back();
      suspect.where.process = none;
      suspect.site.launch = {-1, -1};
      suspect.site.array[1] = moved->names.at("array");
      if (moved->names.count("kernel") > 0) suspect.site.kernel[1] = moved->names.at("kernel");
    }
  }

  Trials trials_;
  InputFinder inputs_;
  Agreement found_;
  bool has_suspects_ = false;  ///< sites that differ, and that repairs did not settle
  Conclusion conclusion_;
};

}  // namespace

Conclusion find_first_difference(const Experiment& experiment) {
  const Trial snapped = experiment({});
  Conclusion conclusion;
  conclusion.first = agrees(snapped) ? snapped.seen.first : earliest_in(snapped);
  list_own_errors(snapped, conclusion);
  return conclusion;
}

Conclusion find_culprits(const Experiment& experiment, const ReadTest& may_read) {
  return Search(experiment, may_read).run();
}

}  // namespace parity::programs
