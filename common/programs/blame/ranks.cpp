#include "programs/blame/ranks.hpp"

#include <tuple>

namespace parity::programs {
namespace {

/// A rank that only received a difference has it no sooner than the one that made it.
void keep_earlier(std::optional<Blame>& kept, const std::optional<Blame>& other) {
  if (other && (!kept || std::tie(other->progress, other->from_host) <
                             std::tie(kept->progress, kept->from_host))) {
    kept = other;
  }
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

RankComparison merge_ranks(std::vector<RankComparison> ranks) {
  if (ranks.size() == 1) return std::move(ranks.front());
  std::optional<Blame> suspect;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    keep_earlier(suspect, ranks[rank].suspect);
    for (Finding& finding : ranks[rank].findings) {
      finding.figures["rank"] = static_cast<double>(rank);
    }
  }
  RankComparison all = ranks[suspect ? suspect->site.rank : 0];
  for (const RankComparison& rank : ranks) {
    all.verdict = std::max(all.verdict, rank.verdict);
    keep_earlier(all.first, rank.first);
    keep_earlier(all.first_nan, rank.first_nan);
    all.rules_used.insert(rank.rules_used.begin(), rank.rules_used.end());
    for (const ArrayHistory& array : rank.arrays) keep_worse(all.arrays, array);
    // One rank speaks for all that find the same kind of thing.
    std::set<FindingKind> told;
    for (const Finding& finding : all.findings) told.insert(finding.kind);
    for (const Finding& finding : rank.findings) {
      if (told.count(finding.kind) == 0 && !(suspect && is_about_suspect(finding))) {
        all.findings.push_back(finding);
      }
    }
  }
  return all;
}

}  // namespace parity::programs
