#include "programs/lineup/pair_arrays.hpp"

#include <map>
#include <set>

namespace parity::programs {
namespace {

constexpr Index early_states = 24;

struct Evidence {
  float aligned_digits = 0;  ///< summed over the matched steps that write both
  Index aligned_writes = 0;
  bool are_namesakes = false;
};
using Candidates = std::map<Both<Index>, Evidence>;

/// Position breaks the tie between mirror images, such as the x and y of a symmetric problem.
float likeness_of(const State& a, const State& b) {
  const float digits = shared_digits(a, b);
  if (digits < 1) return 0;
  return digits + (a.count > 0 && placed_distance(a, b) < 1e-4 ? 1.0F : 0.0F);
}

template <class Visit>
void for_matched_writes(const Sides& sides, const std::vector<Match>& matches, const Visit& visit) {
  constexpr Index most_weighed = 64;
  for (const Match& match : matches) {
    const trace::Step& a = sides[0].trace->steps[match[0]];
    const trace::Step& b = sides[1].trace->steps[match[1]];
    for (Index left = a.first_write; left < std::min(a.end_write, a.first_write + most_weighed);
         ++left) {
      for (Index right = b.first_write; right < std::min(b.end_write, b.first_write + most_weighed);
           ++right) {
        visit(Both<Index>{left, right},
              Both<Index>{sides[0].series_written(left), sides[1].series_written(right)},
              std::max(likeness_of(sides[0].trace->writes[left].state,
                                   sides[1].trace->writes[right].state),
                       std::floor(shared_digits(sides, {left, right}))));
      }
    }
  }
}

/// Adds the arrays that have a like state early on, whenever it was written.
void add_alike(const Sides& sides, Candidates& candidates) {
  constexpr std::ptrdiff_t neighbours = 24;
  Both<std::vector<std::pair<double, Index>>> sizes;
  for (const int side : both_sides) {
    for (Index series = 0; series < sides[side].series.size(); ++series) {
      const std::size_t states =
          std::min<std::size_t>(sides[side].series[series].writes.size(), early_states);
      for (Index at = 1; at <= states; ++at) {
        sizes[side].emplace_back(sides[side].state(series, at).sums.squares, series);
      }
    }
    std::sort(sizes[side].begin(), sizes[side].end());
  }
  for (const auto& [squares, series] : sizes[0]) {
    const auto place =
        std::lower_bound(sizes[1].begin(), sizes[1].end(), std::pair(squares, series));
    const auto last = place + std::min(neighbours, sizes[1].end() - place);
    for (auto near = place - std::min(neighbours, place - sizes[1].begin()); near != last; ++near) {
      if (std::abs(near->first - squares) <= 0.05 * squares) candidates[{series, near->second}];
    }
  }
}

/// Two builds of one source allocate alike, and then an array's number is as good as a label.
void add_namesakes(const Sides& sides, Candidates& candidates) {
  constexpr std::size_t beyond_chance = 8;
  const Both<const std::vector<trace::TracedArray>*> arrays = {&sides[0].trace->arrays,
                                                               &sides[1].trace->arrays};
  const auto is_alike = [](const trace::TracedArray& a, const trace::TracedArray& b) {
    return a.name == b.name && a.bytes == b.bytes;
  };
  const auto alike =
      static_cast<std::size_t>(std::mismatch(arrays[0]->begin(), arrays[0]->end(),
                                             arrays[1]->begin(), arrays[1]->end(), is_alike)
                                   .first -
                               arrays[0]->begin());
  const bool is_one_source =
      alike >= beyond_chance && 3 * alike > 2 * std::max(arrays[0]->size(), arrays[1]->size());
  std::map<std::string, Index> labels;
  for (Index series = 0; series < sides[1].series.size(); ++series) {
    if (sides[1].array_of(series).labelled || (is_one_source && series < alike))
      labels[sides[1].name(series)] = series;
  }
  for (Index series = 0; series < sides[0].series.size(); ++series) {
    const auto found = labels.find(sides[0].name(series));
    if (found != labels.end()) candidates[{series, found->second}].are_namesakes = true;
  }
}

/// The digits that the early states share, in the best alignment of the two, for each state.
float history_digits(const Sides& sides, const Both<Index>& series) {
  Both<Index> states{};
  for (const int side : both_sides) {
    states[side] =
        std::min<std::size_t>(sides[side].series[series[side]].writes.size(), early_states);
  }
  std::array<std::array<float, early_states + 1>, early_states + 1> best{};
  for (Index i = 1; i <= states[0]; ++i) {
    for (Index j = 1; j <= states[1]; ++j) {
      const float digits = likeness_of(sides[0].state(series[0], i), sides[1].state(series[1], j));
      best[i][j] = std::max({best[i - 1][j], best[i][j - 1], best[i - 1][j - 1] + digits});
    }
  }
  return best[states[0]][states[1]] / static_cast<float>(std::max({states[0], states[1], 1U}));
}

/// The first state that is not the same all over, if there is one early on.
const State* first_varied(const Side& side, Index series) {
  const std::size_t states = std::min<std::size_t>(side.series[series].writes.size(), early_states);
  for (Index at = 1; at <= states; ++at) {
    const State& state = side.state(series, at);
    const double elements = static_cast<double>(side.array_of(series).bytes) / 8;
    if (state.count > 0 &&
        (!trace::is_uniform(state.sums, state.count) || 2 * state.count < elements))
      return &state;
  }
  return nullptr;
}

bool start_alike(const Sides& sides, const Both<Index>& series) {
  const Both<const State*> first = {first_varied(sides[0], series[0]),
                                    first_varied(sides[1], series[1])};
  return first[0] != nullptr && first[1] != nullptr && first[0]->ordered == first[1]->ordered;
}

/// How sure it is that two series are one array, or nothing if they are not.
std::optional<double> rate(const Sides& sides, const Both<Index>& series, const Evidence& evidence,
                           const Match& last_match) {
  const trace::TracedArray& a = sides[0].array_of(series[0]);
  const trace::TracedArray& b = sides[1].array_of(series[1]);
  const auto last_bits = [&](int side) {
    return sides[side].state(series[side], sides[side].series[series[side]].writes.size()).ordered;
  };
  if ((a.holds_addresses || b.holds_addresses) && last_bits(0) != last_bits(1)) return std::nullopt;
  double writes = 1;
  Both<double> first_write{};
  for (const int side : both_sides) {
    const std::vector<Index>& all = sides[side].series[series[side]].writes;
    const Index end =
        sides[side].trace->steps.empty() ? 0 : sides[side].trace->steps[last_match[side]].end_write;
    writes = std::max<double>(writes, std::lower_bound(all.begin(), all.end(), end) - all.begin());
    first_write[side] = all.empty() ? 0 : std::log1p(sides[side].trace->writes[all.front()].step);
  }
  const double history = history_digits(sides, series);
  const double together = evidence.aligned_writes / writes;
  const bool namesakes = evidence.are_namesakes;
  const bool same_form = a.bytes == b.bytes && a.element == b.element;
  const bool like_size = a.bytes / 4 <= b.bytes && b.bytes / 4 <= a.bytes;
  // An array that is very wrong is still written when its partner is, or at least starts like it.
  const bool plausible = namesakes || history >= 4 ||
                         (like_size && (history >= 1.5 || together > 0.5)) ||
                         (same_form && start_alike(sides, series));
  if (!plausible) return std::nullopt;
  return history + 2 * evidence.aligned_digits / writes + 4 * together + (namesakes ? 6 : 0) +
         (same_form ? 1 : 0) - 0.1 * std::abs(first_write[0] - first_write[1]) -
         1e-6 * (series[0] + series[1]);  // equals pair off in order
}

class Pairer {
 public:
  explicit Pairer(Sides& sides) : sides_(sides) {}

  void take(const Both<Index>& series, bool given) {
    for (const int side : both_sides) {
      if (taken_[side].count(series[side]) != 0) return;
    }
    for (const int side : both_sides) {
      if (series[side] == none) continue;
      taken_[side].insert(series[side]);
      if (given) given_[side].insert(series[side]);
    }
    if (series[0] == none || series[1] == none) return;
    for (const int side : both_sides) sides_[side].series[series[side]].pair = pairs_.size();
    pairs_.push_back(series);
  }

  /// Where one program swaps two buffers and the other copies, or reuses one where the other has
  /// two, matched steps write the same values to arrays that are not a pair. Those become one.
  void merge_shared(const std::vector<Match>& opening) {
    constexpr float same_values = 6;
    constexpr Index least_count = 2;
    std::map<Both<Index>, Index> strays;
    for_matched_writes(
        sides_, opening, [&](const Both<Index>& writes, const Both<Index>& series, float digits) {
          if (digits >= same_values && !meets_partner(0, writes) && !meets_partner(1, writes) &&
              given_[0].count(series[0]) + given_[1].count(series[1]) == 0) {
            ++strays[{sides_[0].trace->writes[writes[0]].array,
                      sides_[1].trace->writes[writes[1]].array}];
          }
        });
    for (const auto& [arrays, count] : strays) {
      const std::size_t writes =
          std::min(sides_[0].series[sides_[0].series_of[arrays[0]]].writes.size(),
                   sides_[1].series[sides_[1].series_of[arrays[1]]].writes.size());
      if (count < least_count || count < std::min<std::size_t>(writes, 1000) / 10) continue;
      join({sides_[0].series_of[arrays[0]], sides_[1].series_of[arrays[1]]});
    }
  }

  /// An array that a port wrongly leaves at zero has no values to be paired by. But it is likely to
  /// be allocated next to the same neighbour.
  void take_blank_neighbours() {
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      const Both<Index> next = {pairs_[pair][0] + 1, pairs_[pair][1] + 1};
      if (pairs_[pair][0] == none || next[0] >= sides_[0].series.size() ||
          next[1] >= sides_[1].series.size())
        continue;
      if (sides_[0].array_of(next[0]).bytes == sides_[1].array_of(next[1]).bytes &&
          is_blank(1, next[1]) && !is_blank(0, next[0]))
        take(next, false);
    }
  }

  std::vector<ArrayPair> finish() {
    std::sort(pairs_.begin(), pairs_.end());
    std::vector<ArrayPair> pairs;
    for (const Both<Index>& series : pairs_) {
      if (series[0] == none) continue;
      for (const int side : both_sides) sides_[side].series[series[side]].pair = pairs.size();
      Both<Element> elements{};
      for (const int side : both_sides)
        elements[side] = sides_[side].array_of(series[side]).element;
      pairs.push_back(
          {series, epsilon_of(elements[0]) > epsilon_of(elements[1]) ? elements[0] : elements[1]});
    }
    return pairs;
  }

 private:
  bool is_blank(int side, Index series) const {
    const std::vector<Index>& writes = sides_[side].series[series].writes;
    return std::all_of(writes.begin(), writes.end(), [&](Index write) {
      return sides_[side].trace->writes[write].state.count == 0;
    });
  }

  /// Whether the other side's step also writes the partner of this side's write.
  bool meets_partner(int side, const Both<Index>& writes) const {
    const Index pair = sides_[side].pair_written(writes[side]);
    const Side& other = sides_[1 - side];
    const trace::Step& step = other.trace->steps[other.trace->writes[writes[1 - side]].step];
    for (Index write = step.first_write; pair != none && write < step.end_write; ++write) {
      if (other.pair_written(write) == pair) return true;
    }
    return false;
  }

  void join(const Both<Index>& series) {
    const Both<Index> pair = {sides_[0].series[series[0]].pair, sides_[1].series[series[1]].pair};
    if (pair[0] == pair[1]) return take(series, false);
    if (pair[0] == none) return sides_[0].merge(pairs_[pair[1]][0], series[0]);
    if (pair[1] == none) return sides_[1].merge(pairs_[pair[0]][1], series[1]);
    for (const int side : both_sides)
      sides_[side].merge(pairs_[pair[0]][side], pairs_[pair[1]][side]);
    pairs_[pair[1]] = {none, none};
  }

  Sides& sides_;
  Both<std::set<Index>> taken_;
  Both<std::set<Index>> given_;
  std::vector<Both<Index>> pairs_;
};

}  // namespace

std::vector<ArrayPair> pair_arrays(Sides& sides, const std::vector<Match>& opening,
                                   const std::vector<Both<Index>>& given) {
  Candidates candidates;
  for_matched_writes(sides, opening,
                     [&](const Both<Index>&, const Both<Index>& series, float digits) {
                       candidates[series].aligned_digits += digits;
                       ++candidates[series].aligned_writes;
                     });
  add_alike(sides, candidates);
  add_namesakes(sides, candidates);

  std::multimap<double, Both<Index>, std::greater<>> ranked;
  for (const auto& [series, evidence] : candidates) {
    const auto sureness = rate(sides, series, evidence, opening.empty() ? Match{} : opening.back());
    if (sureness) ranked.emplace(*sureness, series);
  }
  Pairer pairer(sides);
  for (const Both<Index>& arrays : given) pairer.take(arrays, true);
  for (const auto& [sureness, series] : ranked) pairer.take(series, false);
  pairer.take_blank_neighbours();
  pairer.merge_shared(opening);
  return pairer.finish();
}

}  // namespace parity::programs
