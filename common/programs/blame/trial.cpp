#include "programs/blame/trial.hpp"

#include <limits>

namespace parity::programs {

Score score_of(const Trial& trial) {
  if (trial.failure) return {std::numeric_limits<std::int64_t>::max(), 0};
  const Coverage& coverage = trial.judgement.coverage;
  const std::int64_t by_host = trial.judgement.differing_by_host;
  return {coverage.differing - by_host, by_host};
}

bool agrees(const Trial& trial) {
  return !trial.failure && trial.judgement.coverage.differing == 0;
}

bool is_nearly_rounding(const Trial& trial) {
  const Judgement& found = trial.judgement;
  return !trial.failure && found.coverage.differing > 0 && found.differing_by_host == 0 &&
         found.furthest && found.furthest->distance > 0 &&
         found.furthest->distance < beyond_doubt * rounding_limit(double_digits, 1);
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
  const auto arrays = [](const Trial& trial) {
    std::set<std::pair<std::string, double>> all;
    for (const Finding& finding : trial.judgement.findings) {
      if (finding.effect == Effect::fault &&
          finding.names.count("array") + finding.figures.count("distance") == 2)
        all.emplace(finding.names.at("array"), finding.figures.at("distance"));
    }
    return all;
  };
  const auto now = arrays(after);
  const auto then = arrays(before);
  return !before.failure &&
         (after.failure || (now.size() > then.size() &&
                            std::includes(now.begin(), now.end(), then.begin(), then.end())));
}

std::optional<Difference> earliest_in(const Trial& trial) {
  std::optional<Difference> first = trial.seen.first;
  for (const auto& [key, difference] : trial.seen.differences) {
    if (!first || difference.is_before(*first)) first = difference;
  }
  return first;
}

}  // namespace parity::programs
