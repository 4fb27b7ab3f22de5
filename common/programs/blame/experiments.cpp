// The first run only snaps. If results differ, repairs are sought that make them agree: of the
// first difference alone, of everything, or of the differences that last. Some of those sites are
// harmless, so they are then repaired one more at a time, and each is left out again to see that it
// is needed.
#include "programs/blame/experiments.hpp"

#include <utility>

#include "core/model/add_once.hpp"
#include "parity/error.hpp"
#include "parity/system.hpp"
#include "programs/blame/culprit_list.hpp"
#include "programs/blame/lasting.hpp"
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

bool is_rounding(const Trial& trial) {
  return !trial.failure && passes(trial.judgement.verdict());
}

/// A result that can no longer be compared has not been mended.
std::int64_t open_results(const Trial& trial) {
  const Coverage& coverage = trial.judgement.coverage;
  return trial.failure ? score_of(trial).first : coverage.differing + coverage.in_doubt;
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

class Search {
 public:
  Search(const Experiment& experiment, const ReadTest& may_read)
      : experiment_(experiment), inputs_(may_read) {}

  Conclusion run() {
    Trial snapped = attempt({});
    // Where runs scatter, a snap may be missed by chance, and then any repair would seem to help.
    // And the twin measures a sum better the second time.
    if (is_nearly_rounding(snapped) || (!is_rounding(snapped) && differs_only_in_values(snapped)))
      snapped = attempt({});
    unrepaired_ = snapped.seen.differences;
    const Trial repaired = is_rounding(snapped) ? snapped : seek_agreement(snapped);
    if (repairs_.replans || repairs_.distrusts_plan) {
      snapped = repaired.seen.differences.empty() ? repaired : attempt(only({}));
      if (agrees(repaired)) start_afresh(snapped, repaired);
    }
    conclusion_.judgement = snapped.judgement;
    if (is_rounding(snapped)) {
      conclusion_.first = snapped.seen.first;
      list_own_errors(snapped);
      if (const std::optional<Difference> habit = snapped.seen.first_habit()) {
        conclusion_.culprits = {*habit};
        conclusion_.doubts = {
            {FindingKind::unlike_rounding, Effect::doubt, {{"kernel", habit->site.kernel[1]}}}};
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

  Conclusion look_once() {
    const Trial snapped = attempt({});
    conclusion_.first = agrees(snapped) ? snapped.seen.first : earliest_in(snapped);
    list_own_errors(snapped);
    return conclusion_;
  }

 private:
  /// A run that teaches the plan something has judged some write too soon, and is made again.
  Trial attempt(const Repairs& repairs) {
    constexpr int most_lessons = 2;
    for (const auto& [made_with, made] : made_) {
      if (repairs.cover_any() && made_with.tied() == repairs.tied()) return made;
    }
    ++runs_;
    Trial trial = experiment_(repairs);
    for (int lesson = 0; lesson < most_lessons && trial.seen.has_learnt; ++lesson) {
      if (!repairs.cover_any() && is_rounding(trial)) break;
      ++lessons_;
      made_.clear();
      trial = experiment_(repairs);
    }
    // The next run keeps what this one lacked.
    if (!trial.seen.lacked_values) made_.emplace_back(repairs, trial);
    inputs_.learn_from(trial);
    if (!repairs.cover_any()) {
      snapped_ = trial;
    } else {
      has_spoilt_ = has_spoilt_ || needs_its_differences(snapped_, trial);
    }
    return trial;
  }

  /// What was seen under a plan that let nothing agree is of no more use.
  void start_afresh(const Trial& snapped, const Trial& repaired) {
    unrepaired_ = snapped.seen.differences;
    first_repaired_ = repaired.seen.differences;
    first_that_matters_.reset();
    harmless_.clear();
    runs_ = 2;
  }

  Repairs only(std::set<SiteKey> sites) const {
    Repairs some = repairs_;
    some.everywhere = false;
    some.sites = std::move(sites);
    return some;
  }

  /// Each site that the result lists differs on inputs that are A's.
  Trial seek_agreement(Trial& snapped) {
    const Experiment counted = [this](const Repairs& repairs) { return attempt(repairs); };
    if (std::optional<Trial> alone = repair_first_alone(counted, snapped)) {
      first_repaired_ = alone->seen.differences;
      return std::move(*alone);
    }
    repairs_.everywhere = true;
    const bool has_candidates = !snapped.seen.differences.empty() || snapped.seen.has_met_shift;
    const int lessons_before = lessons_;
    Trial best = has_candidates ? attempt(repairs_) : snapped;
    if (lessons_ > lessons_before) {
      snapped = attempt({});
      unrepaired_ = snapped.seen.differences;
    }
    const auto has_table = [](const auto& entry) { return may_be_meant(entry.second); };
    if (std::any_of(best.seen.differences.begin(), best.seen.differences.end(), has_table)) {
      consider(&Repairs::mends_tables, best);
      spare_tables_in_use(snapped, best);
    }
    first_repaired_ = best.seen.differences;
    if (!agrees(best) && !agrees(snapped)) {
      LastingRepairs few = repair_lasting(counted, snapped, first_repaired_);
      first_that_matters_ = few.first_that_matters;
      harmless_ = few.harmless;
      if (few.agreeing) return std::move(*few.agreeing);
    }
    if (best.seen.has_met_shift) consider(&Repairs::undoes_shifts, best);
    if (best.seen.lacked_values) consider(nullptr, best);
    if (!best.seen.steps_apart || !best.seen.differences.empty())
      consider(&Repairs::distrusts_plan, best);
    if (best.seen.has_used_counts) consider(&Repairs::doubts_counts, best);
    if (!best.seen.steps_apart || !best.seen.differences.empty()) consider(&Repairs::replans, best);
    if (!best.seen.differences.empty()) consider(&Repairs::fills_gaps, best);
    return best;
  }

  /// A table whose repair spoils a write that was right is in another order on purpose.
  void spare_tables_in_use(const Trial& snapped, Trial& best) {
    if (!repairs_.mends_tables || !differs_sooner(best, snapped)) return;
    Repairs other = repairs_;
    other.mends_tables = false;
    Trial trial = attempt(other);
    if (trial.failure || differs_sooner(trial, snapped)) return;
    best = std::move(trial);
    repairs_ = other;
  }

  /// Repairs everything in another way, and keeps to that if it does better. The plan may be wrong,
  /// and giving B what only A writes can itself do harm.
  void consider(bool Repairs::*change, Trial& best) {
    if (agrees(best) || (score_of(best).first == 0 && best.seen.differences.empty())) return;
    Repairs other = repairs_;
    if (change != nullptr) other.*change = !(other.*change);
    Trial trial = attempt(other);
    if (score_of(trial) >= score_of(best) || (!agrees(trial) && open_results(trial) > open_results(best))) return;
    best = std::move(trial);
    repairs_ = other;
  }

  void narrow_down(const Trial& snapped, const Trial& repaired) {
    const auto is_enough = [&](const Trial& trial) {
      return score_of(trial) <= score_of(repaired);
    };
    Repairs some = only({});
    std::vector<SiteKey> order;
    std::set<SiteKey> tried;
    std::set<SiteKey> tried_lately;  // since the last repair that helped
    std::set<SiteKey> taken_blind;   // B failed both with and without
    Trial trial = snapped;
    while (!is_enough(trial) && runs_ < most_runs) {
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
          more.sites.size() == repaired.seen.differences.size() ? repaired : attempt(more);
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
      if (!is_known && runs_ >= 2 * most_runs) continue;
      Trial without = is_known ? snapped : attempt(fewer);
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

  void list_own_errors(const Trial& trial) {
    std::map<std::string, OwnError> errors = trial.seen.own_errors;
    for (const Difference& culprit : conclusion_.culprits) {
      const Site& site = culprit.site;
      if (site.distance > 0 && !site.kernel[1].empty())
        errors[site.kernel[1]] = {site.kernel[1], site.distance, culprit.rounding};
    }
    for (const auto& [kernel, error] : errors) conclusion_.own_errors.push_back(error);
    std::stable_sort(conclusion_.own_errors.begin(), conclusion_.own_errors.end(),
                     [](const OwnError& a, const OwnError& b) { return a.distance > b.distance; });
  }

  /// Where every array ends right, the suspects are the values that B's host is handed.
  Differences suspects_in(const Trial& snapped) const {
    Differences values;
    for (const auto& entry : unrepaired_) {
      if (entry.second.site.misstep == Misstep::reduction) values.insert(entry);
    }
    const Judgement& found = snapped.judgement;
    const bool lacks_value =
        agrees(snapped) && found.find(FindingKind::value_without_counterpart) != nullptr;
    const bool arrays_agree =
        !snapped.failure && found.find(FindingKind::result_differs) == nullptr;
    if (lacks_value || (arrays_agree && !values.empty())) return values;
    if (unrepaired_.empty()) return first_repaired_;
    Differences open;
    for (const auto& entry : unrepaired_) {
      if (entry.second.lasts_from && harmless_.count(entry.first) == 0) open.insert(entry);
    }
    return open;
  }

  Difference suspect_among(const Differences& suspects) const {
    const auto found = first_that_matters_ ? suspects.find(*first_that_matters_) : suspects.end();
    return found != suspects.end() ? found->second.earliest()
                                   : likeliest_suspect(suspects, first_repaired_);
  }

  /// Nothing is repaired before the first mistake, so the first run must have shown it too.
  /// Gives whether it did not.
  bool replace_artefacts() {
    const Difference& first = conclusion_.culprits.front();
    const auto shows_it = [&](const auto& entry) { return is_repeated(first, entry.second); };
    if (first.site.confirmed || first.where.process == none || unrepaired_.empty() ||
        std::any_of(unrepaired_.begin(), unrepaired_.end(), shows_it))
      return false;
    conclusion_.culprits = {suspect_among(unrepaired_)};
    return true;
  }

  void conclude(const Trial& snapped, const Trial& best) {
    std::vector<Difference>& culprits = conclusion_.culprits;
    const auto is_sure = [](const Difference& one) { return one.is_sure; };
    const auto is_confirmed = [](const Difference& one) { return one.site.confirmed; };
    weigh_and_order(culprits, snapped, inputs_);
    const bool may_be_needed =
        needs_its_differences(snapped, best) ||
        (has_spoilt_ && std::any_of(culprits.begin(), culprits.end(), is_sure) &&
         std::none_of(culprits.begin(), culprits.end(), is_confirmed));
    if (may_be_needed) {
      for (Difference& culprit : culprits) culprit.is_sure = culprit.site.confirmed = false;
    }
    if (std::any_of(culprits.begin(), culprits.end(), is_sure) && !agrees(snapped)) {
      conclusion_.answer = Conclusion::Answer::differs;
      replace_artefacts();
      return list_own_errors(best);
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

  const Experiment& experiment_;
  InputFinder inputs_;
  int runs_ = 0;
  int lessons_ = 0;
  std::vector<std::pair<Repairs, Trial>> made_;  ///< since the last lesson
  Repairs repairs_;
  Trial snapped_;
  bool has_spoilt_ = false;  ///< whether some repair has shown that B needs its differences
  /// Of the first two runs, since later repairs and plans may make differences of their own.
  Differences unrepaired_;
  Differences first_repaired_;
  std::optional<SiteKey> first_that_matters_;
  std::set<SiteKey> harmless_;
  bool has_suspects_ = false;  ///< sites that differ, and that repairs did not settle
  Conclusion conclusion_;
};

}  // namespace

Conclusion find_first_difference(const Experiment& experiment) {
  return Search(experiment, {}).look_once();
}

Conclusion find_culprits(const Experiment& experiment, const ReadTest& may_read) { return Search(experiment, may_read).run(); }

}  // namespace parity::programs
