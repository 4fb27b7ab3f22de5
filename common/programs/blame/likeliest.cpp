// A site that differs alike in both runs makes its difference itself. One that differs only without
// repairs is a consequence. Harmless sites have few of those, and a mistake many.
#include "programs/blame/likeliest.hpp"

namespace parity::programs {

bool is_repeated(const Difference& a, const Difference& b) {
  constexpr double scatter = 1.0 / 16;
  const double gap = std::abs(a.site.distance - b.site.distance);
  return !a.is_before(b) && !b.is_before(a) &&
         (a.site.distance == b.site.distance || gap <= scatter * a.site.distance);
}

// Tables of indices and margins often differ on purpose.
std::optional<SiteKey> likeliest_repair(const Differences& present, const Differences& repaired,
                                        const std::set<SiteKey>& tried) {
  const auto rank = [&](const Differences::value_type& entry) {
    const auto& [key, difference] = entry;
    const auto own = present.find(key);
    const bool is_present = own != present.end();
    return std::tuple(!is_present, !is_present || !own->second.lasts_from, may_be_meant(difference),
                      difference.is_one_sided, !is_present || !is_repeated(own->second, difference),
                      difference.where.process, difference.where.position);
  };
  const Differences::value_type* best = nullptr;
  for (const auto& entry : repaired) {
    if (tried.count(entry.first) == 0 && (best == nullptr || rank(entry) < rank(*best)))
      best = &entry;
  }
  return best != nullptr ? std::optional(best->first) : std::nullopt;
}

Difference likeliest_suspect(const Differences& snapped, const Differences& repaired) {
  struct Candidate {
    const Difference* difference;
    bool is_own;
    int consequences = 0;
  };
  std::vector<Candidate> all;
  for (const auto& [key, difference] : snapped) {
    const auto other = repaired.find(key);
    const Difference& first = difference.earliest();
    all.push_back(
        {&first, other != repaired.end() && is_repeated(first, other->second.earliest())});
  }
  std::sort(all.begin(), all.end(), [](const Candidate& a, const Candidate& b) {
    return a.difference->is_before(*b.difference);
  });
  for (auto own = all.begin(); own != all.end(); ++own) {
    // What B has not written yet looks the same whatever came before.
    for (auto later = own + 1; later != all.end() && (!later->is_own || later->difference->is_gap);
         ++later) {
      own->consequences += later->is_own ? 0 : 1;
    }
  }
  // A table of indices often differs on purpose.
  const auto rank = [](const Candidate& one) {
    return std::tuple(!may_be_meant(*one.difference), one.is_own, one.consequences);
  };
  const auto is_less_likely = [&](const Candidate& a, const Candidate& b) {
    return rank(a) < rank(b);
  };
  return *std::max_element(all.begin(), all.end(), is_less_likely)->difference;
}

}  // namespace parity::programs
