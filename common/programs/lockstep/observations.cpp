#include "programs/lockstep/observations.hpp"

namespace parity::programs {

void Observations::add_own_error(const OwnError& error) {
  OwnError& kept = own_errors.try_emplace(error.kernel, error).first->second;
  if (error.distance > kept.distance) kept = error;
}

void Observations::add(const Observations& more) {
  for (const auto& [key, difference] : more.differences) {
    const auto [entry, is_new] = differences.try_emplace(key, difference);
    if (is_new) continue;
    Difference& kept = entry->second;
    const Both<std::int64_t> counts = {kept.fresh + difference.fresh,
                                       kept.leaps + difference.leaps};
    const bool is_sure = kept.is_sure || difference.is_sure;
    const bool is_gross = kept.is_gross || difference.is_gross;
    const auto lasts_from = kept.lasts_from && difference.lasts_from
                                ? std::min(kept.lasts_from, difference.lasts_from)
                                : std::max(kept.lasts_from, difference.lasts_from);
    std::set<std::string> ever_by = kept.ever_by;
    ever_by.insert(difference.ever_by.begin(), difference.ever_by.end());
    const std::string reordered_by = std::max(kept.reordered_by, difference.reordered_by);
    if (difference.is_gap == kept.is_gap ? difference.is_before(kept) : kept.is_gap) {
      const auto gap = kept.is_before(difference) ? std::make_shared<Difference>(kept) : nullptr;
      kept = difference;
      if (gap) kept.earlier_gap = gap;
    }
    kept.is_sure = is_sure;
    kept.is_gross = is_gross;
    kept.lasts_from = lasts_from;
    kept.fresh = counts[0];
    kept.leaps = counts[1];
    kept.reordered_by = reordered_by;
    kept.ever_by.swap(ever_by);
  }
  if (more.first && (!first || more.first->is_before(*first))) first = more.first;
  for (const auto& [kernel, error] : more.own_errors) add_own_error(error);
  for (const auto& [kernel, later] : more.habits) {
    auto& [all, shown] = habits[kernel];
    all.add(later.habit);
    if (!shown) shown = later.shown;
  }
  if (!lone_reduction) lone_reduction = more.lone_reduction;
  if (!steps_apart) steps_apart = more.steps_apart;
  add_writers(writers, more.writers);
  given_order.insert(more.given_order.begin(), more.given_order.end());
  has_used_counts = has_used_counts || more.has_used_counts;
  has_met_shift = has_met_shift || more.has_met_shift;
  has_learnt = has_learnt || more.has_learnt;
  lacked_values = lacked_values || more.lacked_values;
  has_derailed = has_derailed || more.has_derailed;
}

const SeenHabit* Observations::first_habit() const {
  const SeenHabit* earliest = nullptr;
  for (const auto& [kernel, one] : habits) {
    if (one.habit.shows() && one.shown &&
        (earliest == nullptr || one.shown->is_before(*earliest->shown)))
      earliest = &one;
  }
  return earliest;
}

}  // namespace parity::programs
