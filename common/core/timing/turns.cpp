#include "core/timing/turns.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "parity/statistics.hpp"

namespace parity {
namespace {

constexpr std::size_t most_rounds = 1000;
// Six is the fewest samples whose range is a 95% interval of the median.
constexpr std::size_t fewest_ungated_rounds = 6;
constexpr std::size_t usual_rounds = 24;
constexpr double tight_width = 0.004;

bool is_tight(const Interval& interval) {
  return interval.high - interval.low <= tight_width * interval.median;
}

}  // namespace

Schedule schedule_for(const std::optional<double>& max_ratio, double max_seconds) {
  const auto is_settled = [max_ratio](const std::vector<Samples>& all) {
    const Samples& baseline = all.front();
    if (baseline.size() < usual_rounds) return false;
    if (all.size() == 1) return is_tight(median_interval(baseline));
    return std::all_of(all.begin() + 1, all.end(), [&](const Samples& rival) {
      return is_tight(paired_ratio(rival, baseline)) &&
             (!max_ratio ||
              judge(*sequential_ratio(rival, baseline), *max_ratio) != Gate::inconclusive);
    });
  };
  return {max_ratio ? fewest_sequential_pairs : fewest_ungated_rounds, max_seconds, is_settled};
}

Rounds take_turns(std::size_t contestants, bool with_control, const Schedule& schedule,
                  const Turn& turn, const std::function<double()>& clock_ms) {
  Rounds rounds{std::vector<Samples>(contestants), {}};
  std::vector<std::size_t> order(contestants + (with_control ? 1 : 0));
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 random(std::random_device{}());
  const double deadline = clock_ms() + 1000 * schedule.max_seconds;
  for (std::size_t round = 1; round <= most_rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t place : order) {
      const bool is_control = place == contestants;
      const double ms = turn(is_control ? 0 : place, is_control);
      (is_control ? rounds.control_ms : rounds.ms[place]).push_back(ms);
    }
    if (round < schedule.fewest_rounds) continue;
    if (clock_ms() > deadline || schedule.is_settled(rounds.ms)) break;
  }
  return rounds;
}

}  // namespace parity
