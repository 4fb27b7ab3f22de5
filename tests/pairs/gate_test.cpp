// The gate's error rates, by seeded simulation.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "pairs/measure/speed.hpp"
#include "parity/statistics.hpp"

namespace parity::testing {
namespace {

constexpr double gate_limit = 1.02;

/// The outcomes of whole gated runs, with noise of this size on each sample, and some outliers.
std::map<Gate, int> simulate_gate(double true_ratio, double noise, int trials) {
  constexpr std::size_t rounds_in_time = 60;
  std::mt19937_64 random(1);
  std::normal_distribution<double> jitter(0, noise);
  const auto sample = [&](double ms) {
    return ms * std::exp(jitter(random)) * (random() % 50 == 0 ? 1.5 : 1);
  };
  const Schedule schedule = schedule_for(gate_limit, 1);
  std::map<Gate, int> outcomes;
  for (int trial = 0; trial < trials; ++trial) {
    Turns turns{{{}, {}}, {{0}, {0}}, {}, true, {}};
    while (turns.control_ms.size() < rounds_in_time && !schedule.is_settled(turns.device_ms)) {
      turns.device_ms[0].push_back(sample(1));
      turns.device_ms[1].push_back(sample(true_ratio));
      turns.control_ms.push_back(sample(1));
    }
    Result row;
    row.backends = {{"cuda", {}}, {"kokkos", {}}};
    add_times({"cuda", "kokkos"}, turns, gate_limit, row);
    ++outcomes[row.gate];
  }
  return outcomes;
}

TEST(GateRates, AtTheLimitItErrsAtMostThreePercentEitherWay) {
  auto outcomes = simulate_gate(gate_limit, 0.001, 500);
  EXPECT_LE(outcomes[Gate::failed], 15);
  EXPECT_LE(outcomes[Gate::passed], 15);
}

TEST(GateRates, AFivePercentSlowdownIsCaught) {
  for (const double noise : {0.002, 0.02}) {
    EXPECT_GE(simulate_gate(1.05, noise, 100)[Gate::failed], 95) << noise;
  }
  EXPECT_GE(simulate_gate(1, 0.005, 100)[Gate::passed], 95);
}

// The worst caller looks after each of 1000 rounds, and stops at the first outcome. At the limit
// each pair lies above it by the toss of a coin, so the chance can be summed exactly.
TEST(GateRates, NoRuleForStoppingErrsMoreThanPromised) {
  std::vector<double> ranks;
  std::vector<double> chances{1};  // by the number of pairs below the limit, of runs still going
  double failed = 0;
  while (ranks.size() < 1000) {
    ranks.push_back(static_cast<double>(ranks.size()));
    chances.push_back(0);
    for (std::size_t below = chances.size(); below-- > 0;) {
      chances[below] = (chances[below] + (below > 0 ? chances[below - 1] : 0)) / 2;
    }
    const auto interval = sequential_ratio(ranks, std::vector<double>(ranks.size(), 1));
    if (!interval) continue;
    ASSERT_EQ(interval->low + interval->high, ranks.back());
    const auto end = chances.begin() + static_cast<std::ptrdiff_t>(interval->low) + 1;
    failed = std::accumulate(chances.begin(), end, failed);
    std::fill(chances.begin(), end, 0);
  }
  EXPECT_LE(failed, 0.025);
  EXPECT_GE(failed, 0.015) << "the interval is wider than it need be";
}

}  // namespace
}  // namespace parity::testing
