#include "programs/blame/ranks.hpp"

#include <tuple>

namespace parity::programs {
namespace {

/// A rank that only received a difference has it no sooner than the one that made it.
bool keep_earlier(std::optional<Blame>& kept, const std::optional<Blame>& other) {
  const bool is_earlier =
      other && (!kept || std::tie(other->process, other->progress, other->from_host) <
                             std::tie(kept->process, kept->progress, kept->from_host));
  if (is_earlier) kept = other;
  return is_earlier;
}

void keep_worse(std::vector<ArrayHistory>& kept, const ArrayHistory& other) {
  const auto same = std::find_if(kept.begin(), kept.end(),
                                 [&](const ArrayHistory& one) { return one.names == other.names; });
  if (same == kept.end()) {
    kept.push_back(other);
  } else if (std::tie(other.differs, other.last_distance) >
             std::tie(same->differs, same->last_distance)) {
    *same = other;
  }
}

}  // namespace

void merge_into(ProcessComparison& all, ProcessComparison more) {
  all.judgement.add(more.judgement);
  keep_earlier(all.first, more.first);
  keep_earlier(all.first_nan, more.first_nan);
  if (keep_earlier(all.suspect, more.suspect) || (!all.suspect && all.about_suspect.empty())) {
    all.about_suspect = std::move(more.about_suspect);
  }
  for (const ArrayHistory& array : more.arrays) keep_worse(all.arrays, array);
  all.rules_used.merge(more.rules_used);
  all.kernels_of_b.merge(more.kernels_of_b);
  // Ranks have the same kernels, but a later process may bring others, in groups of its own.
  Index first_new = 0;
  for (const int side : both_sides) {
    all.cuts[side].merge(more.cuts[side]);
    all.launch_places[side].merge(more.launch_places[side]);
    all.in_any_order[side].merge(more.in_any_order[side]);
    all.varies[side] = all.varies[side] || more.varies[side];
    all.is_erratic[side] = all.is_erratic[side] || more.is_erratic[side];
    for (const auto& [kernel, shares] : all.groups[side]) {
      first_new = std::max(first_new, shares.rbegin()->first + 1);
    }
  }
  for (const int side : both_sides) {
    for (const auto& [kernel, shares] : more.groups[side]) {
      const auto [entry, is_new] = all.groups[side].try_emplace(kernel);
      for (const auto& [group, share] : shares) {
        if (is_new) entry->second[first_new + group] = share;
      }
    }
  }
}

}  // namespace parity::programs
