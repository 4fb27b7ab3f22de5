#include "programs/blame/noise.hpp"

namespace parity::programs {

Noise::Noise(const Lineup& lineup)
    : lineup_(lineup),
      last_distance_(lineup.pairs.size()),
      last_norm_(lineup.pairs.size()),
      peak_norm_(lineup.pairs.size()) {
  for (const Checkpoint& at : lineup.checkpoints) {
    peak_norm_[at.pair] = std::max(peak_norm_[at.pair], norm_at(at));
  }
}

bool Noise::has_vanished(const Checkpoint& at) const {
  return norm_at(at) < 1e4 * epsilon_of(lineup_.pairs[at.pair].element) * peak_norm_[at.pair];
}

// Mere rounding is large only beside itself. It cannot move values that it is added to.
double Noise::inherited(const Checkpoint& at, Index pair) const {
  if (vanished_.count(pair) == 0 || has_vanished(at)) return last_distance_[pair];
  return pair != at.pair && lineup_.rewrites_most(at) ? last_distance_[pair] : 0;
}

double Noise::level(const Checkpoint& at) {
  const Site& own = site(at);
  const Index since = own.last_run == none ? 0 : own.last_run;
  const auto rise = std::lower_bound(rises_.begin(), rises_.end(), std::pair(since, 0.0));
  double level = std::max({*std::max_element(own.recent.begin(), own.recent.end()),
                           inherited(at, at.pair), rise != rises_.end() ? rise->second : 0});
  for (const Index pair : cancelled_) {
    if (lineup_.can_read(at, pair)) level = std::max(level, inherited(at, pair));
  }
  return level;
}

double Noise::floor(const Checkpoint& at) const {
  const Element element = lineup_.pairs[at.pair].element;
  return (element == Element::f32 ? 100 : 1000) * epsilon_of(element);
}

std::map<Index, double> Noise::cancelling_inputs(const Checkpoint& at, double distance) {
  constexpr double operations = 30;
  std::map<Index, double> inputs;
  if (site(at).mark > 0 || lineup_.pairs[at.pair].element == Element::integer) return inputs;
  const double error = distance * std::sqrt(std::max(lineup_.state(0, at).sums.squares,
                                                     lineup_.state(1, at).sums.squares));
  for (Index pair = 0; pair < last_norm_.size(); ++pair) {
    const ArrayPair& input = lineup_.pairs[pair];
    const bool exact = last_distance_[pair] == 0 && site(at).runs >= runs_to_know;
    const double rounding = exact ? 0 : std::max(last_distance_[pair], epsilon_of(input.element));
    if (input.element != Element::integer && error < operations * rounding * last_norm_[pair] &&
        lineup_.can_read(at, pair) && !lineup_.is_freed(at, pair)) {
      inputs[pair] = rounding;
    }
  }
  return inputs;
}

void Noise::accept(Index checkpoint, double distance, bool cancels) {
  const Checkpoint& at = lineup_.checkpoints[checkpoint];
  last_distance_[at.pair] = distance;
  last_norm_[at.pair] = norm_at(at);
  cancelled_.erase(at.pair);
  vanished_.erase(at.pair);
  if (cancels) cancelled_.insert(at.pair);
  if (cancels && has_vanished(at)) {
    // It says nothing of how the site rounds when there is something to compute.
    vanished_.insert(at.pair);
    return;
  }
  Site& own = sites_[lineup_.site_of(at)];
  own.recent[own.runs++ % own.recent.size()] = distance;
  own.last_run = checkpoint;
  own.mark = std::min(own.mark, *std::max_element(own.recent.begin(), own.recent.end()));
  if (distance <= 2 * own.mark) return;
  own.mark = distance;
  if (cancels) return;
  while (!rises_.empty() && rises_.back().second <= distance) rises_.pop_back();
  rises_.emplace_back(checkpoint, distance);
}

}  // namespace parity::programs
