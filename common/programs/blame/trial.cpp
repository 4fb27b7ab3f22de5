#include "programs/blame/trial.hpp"

#include <limits>

namespace parity::programs {
namespace {

/// With their distances.
std::set<std::pair<std::string, double>> differing_arrays(const Trial& trial) {
  std::set<std::pair<std::string, double>> all;
  for (const Finding& finding : trial.judgement.findings) {
    if (finding.effect == Effect::fault &&
        finding.names.count("array") + finding.figures.count("distance") == 2)
      all.emplace(finding.names.at("array"), finding.figures.at("distance"));
  }
  return all;
}

}  // namespace

Score score_of(const Trial& trial) {
  if (trial.failure) return {std::numeric_limits<std::int64_t>::max(), 0};
  const Coverage& coverage = trial.judgement.coverage;
  const std::int64_t by_host = trial.judgement.differing_by_host;
  return {coverage.differing - by_host, by_host};
}

bool agrees(const Trial& trial) {
  return !trial.failure && trial.judgement.coverage.differing == 0;
}

bool is_rounding(const Trial& trial) { return !trial.failure && passes(trial.judgement.verdict()); }

bool is_nearly_rounding(const Trial& trial) {
  const Judgement& found = trial.judgement;
  return !trial.failure && found.coverage.differing > 0 && found.differing_by_host == 0 &&
         found.furthest && found.furthest->distance > 0 &&
         found.furthest->distance < beyond_doubt * rounding_limit(double_digits, 1);
}

bool differs_only_in_values(const Trial& trial) {
  bool has_value = false;
  for (const auto& [key, difference] : trial.seen.differences) {
    const bool is_value = difference.site.misstep == Misstep::reduction;
    if (!is_value && difference.lasts_from && !difference.is_one_sided && !may_be_meant(difference))
      return false;
    has_value = has_value || is_value;
  }
  return has_value;
}

bool end_alike(const Trial& a, const Trial& b) {
  const auto faults = [](const Trial& trial) {
    std::vector<std::pair<FindingKind, std::map<std::string, double>>> all;
    for (const Finding& finding : trial.judgement.findings) {
      if (finding.effect == Effect::fault) all.emplace_back(finding.kind, finding.figures);
    }
    return all;
  };
  return !a.failure && score_of(a) == score_of(b) && faults(a) == faults(b);
}

bool does_harm(const Trial& after, const Trial& before) {
  const auto now = differing_arrays(after);
  const auto then = differing_arrays(before);
  return !before.failure &&
         (after.failure || (now.size() > then.size() &&
                            std::includes(now.begin(), now.end(), then.begin(), then.end())));
}

bool needs_its_differences(const Trial& snapped, const Trial& repaired) {
  if (snapped.failure || score_of(snapped).second > 0 ||
      snapped.judgement.find(FindingKind::value_differs) != nullptr)
    return false;
  const auto far_apart = [](const Trial& trial) {
    std::set<std::string> names;
    for (const auto& [name, distance] : differing_arrays(trial)) {
      if (distance > beyond_doubt * rounding_limit(trial.judgement.digits, 1)) names.insert(name);
    }
    return names;
  };
  const Both<std::set<std::string>> names = {far_apart(snapped), far_apart(repaired)};
  return !std::includes(names[0].begin(), names[0].end(), names[1].begin(), names[1].end());
}

bool differs_sooner(const Trial& repaired, const Trial& snapped) {
  const auto comes_first = [&](const Differences::value_type& entry) {
    const auto is_later = [&](const Differences::value_type& other) {
      const bool is_harmless = may_be_meant(other.second) || !other.second.lasts_from;
      return (is_harmless && !(other.first == entry.first)) ||
             entry.second.is_before(other.second.earliest());
    };
    const Differences& all = snapped.seen.differences;
    return !may_be_meant(entry.second) && std::all_of(all.begin(), all.end(), is_later);
  };
  const Differences& all = repaired.seen.differences;
  return std::any_of(all.begin(), all.end(), comes_first);
}

std::optional<Difference> earliest_in(const Trial& trial) {
  std::optional<Difference> first = trial.seen.first;
  for (const auto& [key, difference] : trial.seen.differences) {
    if (!first || difference.is_before(*first)) first = difference;
  }
  return first;
}

}  // namespace parity::programs
