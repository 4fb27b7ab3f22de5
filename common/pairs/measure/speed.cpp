#include "pairs/measure/speed.hpp"

#include <algorithm>

#include "core/model/shared_gpu.hpp"
#include "parity/statistics.hpp"

namespace parity {
namespace {

// Reading alone is a little faster than copying. A host's measured rate is much less certain.
constexpr double most_share_of_copy = 1.5;
constexpr double most_share_of_host_copy = 4;
// A copy that takes more of the baseline's time than this can hide a slowdown.
constexpr double harmless_copy_share = 0.02;

void take_worst_gate(Result& row) {
  row.gate = Gate::none;
  for (const auto& [name, own] : row.backends) row.gate = std::max(row.gate, own.gate);
}

void withhold_time(const std::string& name, Result& row) {
  BackendResult& own = row.backends.at(name);
  own.samples_ms.clear();
  own.median_ms = own.dispatch_ms = 0;
  own.ceiling_share.reset();
  own.ceiling.clear();
  for (auto& [other, rival] : row.backends) {
    if (name != row.baseline && name != other) continue;
    rival.ratio.reset();
    rival.gate = Gate::none;
  }
  if (name == row.baseline) row.control.reset();
  take_worst_gate(row);
}

}  // namespace

void add_times(const std::vector<std::string>& names, const Turns& turns,
               const std::optional<double>& max_ratio, Result& row) {
  row.findings.insert(row.findings.end(), turns.findings.begin(), turns.findings.end());
  const Samples& baseline = turns.device_ms.front();
  for (std::size_t i = 0; i < names.size(); ++i) {
    BackendResult& own = row.backends.at(names[i]);
    own.samples_ms = turns.device_ms[i];
    own.median_ms = median(own.samples_ms);
    own.dispatch_ms = median(turns.dispatch_ms[i]);
    own.timer = turns.by_events ? "events" : "wall clock";
    if (i == 0) continue;
    own.ratio = max_ratio ? *sequential_ratio(own.samples_ms, baseline)
                          : paired_ratio(own.samples_ms, baseline);
    // The speed of a wrong answer passes no gate.
    if (max_ratio && passes(row.verdict)) {
      own.gate = doubt_if_shared(judge(*own.ratio, *max_ratio), row);
    }
  }
  if (names.size() > 1) row.control = paired_ratio(turns.control_ms, baseline);
  take_worst_gate(row);
}

void hold_to_ceilings(const Environment& environment, const CacheSizes& caches, Result& row) {
  const double arithmetic_rate = row.operation_type == "fp32"   ? environment.fp32_gflop_per_s
                                 : row.operation_type == "fp64" ? environment.fp64_gflop_per_s
                                                                : environment.int32_gop_per_s;
  for (auto& entry : row.backends) {
    BackendResult& own = entry.second;
    if (own.median_ms <= 0) continue;
    const auto share_of = [&](double amount, double billions_per_s) {
      return billions_per_s > 0 ? amount / billions_per_s / 1e6 / own.median_ms : 0;
    };
    const auto consider = [&](const std::string& ceiling, double share) {
      if (share <= own.ceiling_share.value_or(0)) return;
      own.ceiling_share = share;
      own.ceiling = ceiling;
    };
    const bool on_gpu = own.processor == "gpu";
    const double copy_rate = on_gpu ? environment.copy_gb_per_s : environment.host_copy_gb_per_s;
    consider(on_gpu ? "copy" : "host copy", share_of(row.bytes, copy_rate));
    if (on_gpu) consider(row.operation_type, share_of(row.operations, arithmetic_rate));

    const double uncached = row.bytes - (on_gpu ? caches.gpu_bytes : caches.host_bytes);
    if (share_of(uncached, copy_rate) <= (on_gpu ? most_share_of_copy : most_share_of_host_copy)) {
      continue;
    }
    row.findings.push_back({FindingKind::impossible_time,
                            Effect::doubt,
                            {{"contestant", entry.first}},
                            {{"times_ceiling", share_of(row.bytes, copy_rate)}}});
    withhold_time(entry.first, row);
  }
}

void compare_host_copies(const std::string& name, const Profile& own, const Profile& baseline,
                         Result& row) {
  if ((own.host_copies > 0) == (baseline.host_copies > 0)) return;
  const bool by_baseline = baseline.host_copies > 0;
  const Profile& copying = by_baseline ? baseline : own;
  row.findings.push_back({FindingKind::one_sided_copy,
                          Effect::note,
                          {{"contestant", by_baseline ? row.baseline : name},
                           {"other", by_baseline ? name : row.baseline}},
                          {{"copies", copying.host_copies}, {"ms", copying.host_copy_ms}}});
  Gate& gate = row.backends.at(name).gate;
  const double baseline_ms = row.backends.at(row.baseline).median_ms;
  if (gate == Gate::passed && baseline.host_copy_ms > harmless_copy_share * baseline_ms) {
    gate = Gate::inconclusive;
    take_worst_gate(row);
  }
}

}  // namespace parity
