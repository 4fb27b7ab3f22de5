#include "explain/causes/causes.hpp"

#include "explain/causes/different.hpp"
#include "explain/causes/slow.hpp"

namespace parity {
namespace {

/// One finding for each thing that was not seen and each reason, whichever sides it holds for.
std::vector<Finding> blind_spots(const Result& row) {
  std::vector<Finding> findings;
  std::set<std::pair<std::string, std::string>> told;
  for (const auto& [name, side] : row.backends) {
    if (!side.profile) continue;
    if (side.profile->dropped_records > 0) {
      findings.push_back({FindingKind::incomplete_profile,
                          Effect::cause,
                          {{"side", name}},
                          {{"dropped", static_cast<double>(side.profile->dropped_records)}}});
    }
    for (const auto& [what, why] : side.profile->unseen) {
      if (!told.emplace(what, why).second) continue;
      findings.push_back({FindingKind::unseen, Effect::cause, {{"what", what}, {"why", why}}});
    }
  }
  return findings;
}

}  // namespace

std::map<std::string, std::set<std::string>> kernels_to_inspect(const Result& row) {
  std::map<std::string, std::set<std::string>> symbols;
  for (const auto& side : row.backends) {
    const std::string& contestant = side.first;
    if (contestant == row.baseline) continue;
    std::vector<Both<causes::Kernels>> pairs = causes::kernels_behind_gap(row, contestant);
    pairs.push_back(causes::kernels_behind_difference(row, contestant));
    for (const Both<causes::Kernels>& pair : pairs) {
      for (const int which : {0, 1}) {
        for (const KernelProfile* kernel : pair[which]) {
          if (kernel->symbol.empty()) continue;
          symbols[which == 0 ? row.baseline : contestant].insert(kernel->symbol);
        }
      }
    }
  }
  return symbols;
}

std::vector<Finding> find_causes(const Result& row) {
  std::vector<Finding> findings;
  const auto add = [&](const std::vector<Finding>& more) {
    findings.insert(findings.end(), more.begin(), more.end());
  };
  for (const auto& side : row.backends) add(causes::why_unrepeatable(row, side.first));
  for (const auto& side : row.backends) {
    if (side.first == row.baseline) continue;
    add(causes::why_different(row, side.first));
    add(causes::why_slower(row, side.first));
  }
  add(blind_spots(row));
  return findings;
}

}  // namespace parity
