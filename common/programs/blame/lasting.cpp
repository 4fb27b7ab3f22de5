#include "programs/blame/lasting.hpp"

#include "programs/blame/likeliest.hpp"

namespace parity::programs {
namespace {

using Entry = Differences::value_type;

Trial with_only(Trial trial, const std::set<SiteKey>& sites) {
  Differences& all = trial.seen.differences;
  for (auto entry = all.begin(); entry != all.end();)
    entry = sites.count(entry->first) > 0 ? std::next(entry) : all.erase(entry);
  return trial;
}

/// Margins come last, and tables of indices not at all, since both often differ on purpose.
template <class Test>
const Entry* first_lasting(const Trial& trial, const Test& test) {
  const auto rank = [](const Entry& one) {
    return std::pair(one.second.is_one_sided, one.second.lasts_from);
  };
  const Entry* first = nullptr;
  for (const Entry& entry : trial.seen.differences) {
    if (entry.second.lasts_from && !may_be_meant(entry.second) && test(entry) &&
        (first == nullptr || rank(entry) < rank(*first)))
      first = &entry;
  }
  return first;
}

}  // namespace

std::optional<Trial> repair_first_alone(const Experiment& experiment, const Trial& snapped) {
  const Entry* first = first_lasting(snapped, [](const Entry& /*any*/) { return true; });
  const auto is_later = [&](const Entry& other) {
    return &other == first || first->second.is_before(other.second.earliest());
  };
  const Differences& all = snapped.seen.differences;
  // A shift is not listed until it is undone.
  if (first == nullptr || agrees(snapped) || snapped.seen.has_met_shift ||
      !std::all_of(all.begin(), all.end(), is_later))
    return std::nullopt;
  Repairs one;
  one.sites = {first->first};
  Trial trial = experiment(one);
  if (!agrees(trial) || trial.seen.differences.count(first->first) == 0) return std::nullopt;
  return with_only(std::move(trial), one.sites);
}

LastingRepairs repair_lasting(const Experiment& experiment, const Trial& snapped,
                              const Differences& all_repaired) {
  constexpr int most_runs = 4;
  LastingRepairs found;
  std::set<SiteKey> tried;
  const auto is_candidate = [&](const Entry& entry) {
    const auto other = all_repaired.find(entry.first);
    return tried.count(entry.first) == 0 && other != all_repaired.end() &&
           is_repeated(entry.second.earliest(), other->second.earliest());
  };
  Repairs some;
  Trial trial = snapped;
  for (int run = 0; run < most_runs; ++run) {
    const Entry* next = first_lasting(trial, is_candidate);
    if (next == nullptr) break;
    const SiteKey key = next->first;
    tried.insert(key);
    Repairs more = some;
    more.sites.insert(key);
    Trial with_it = experiment(more);
    if (end_alike(with_it, trial)) {
      found.harmless.insert(key);
      continue;
    }
    const bool is_harmful = does_harm(with_it, trial);
    if (some.sites.empty() && (!is_harmful || !found.first_that_matters))
      found.first_that_matters = key;
    if (is_harmful) continue;
    std::tie(some, trial) = std::pair(std::move(more), std::move(with_it));
    if (!agrees(trial)) continue;
    found.agreeing = with_only(std::move(trial), some.sites);
    break;
  }
  return found;
}

}  // namespace parity::programs
