#include "programs/blame/compare.hpp"

#include "parity/error.hpp"
#include "programs/blame/noise.hpp"
#include "programs/blame/suspect.hpp"
#include "programs/lineup/layouts.hpp"
#include "programs/lineup/lineup.hpp"

namespace parity::programs {
namespace {

/// The things of that name, or just `none` for an empty name.
template <class Named>
std::vector<Index> numbers_named(const std::vector<Named>& all, const std::string& name) {
  if (name.empty()) return {none};
  std::vector<Index> found;
  for (Index number = 0; number < all.size(); ++number) {
    if (all[number].name == name) found.push_back(number);
  }
  return found;
}

Corrections resolve(const Trace& a, const Trace& b, const Rules& rules,
                    std::set<std::string>& used) {
  Corrections corrections;
  for (const Both<std::string>& names : rules.pairs) {
    const auto add = [&](const auto& in_a, const auto& in_b, std::vector<Both<Index>>& pairs) {
      for (const Index left : numbers_named(in_a, names[0])) {
        for (const Index right : numbers_named(in_b, names[1])) {
          pairs.push_back({left, right});
          used.insert(names[0] + '=' + names[1]);
        }
      }
    };
    add(a.arrays, b.arrays, corrections.arrays);
    add(a.kernels, b.kernels, corrections.kernels);
  }
  return corrections;
}

/// Keeps the largest distance in each stretch of launches, and the last.
void add_point(ArrayHistory& history, std::int64_t launch, double distance, std::int64_t stretch) {
  const std::size_t points = history.launches.size();
  if (points > 2 && history.launches[points - 2] / stretch >= launch / stretch) {
    double& peak = history.distances[points - 2];
    peak = std::max(peak, history.distances.back());
    history.launches.back() = launch;
    history.distances.back() = distance;
  } else {
    history.launches.push_back(launch);
    history.distances.push_back(distance);
  }
}

class Comparer {
 public:
  Comparer(const Trace& a, const Trace& b, const Rules& rules)
      : rules_(rules),
        corrections_(resolve(a, b, rules, result_.rules_used)),
        lineup_(line_up(a, b, corrections_)) {}

  RankComparison compare(const SecondRun& second_run) {
    const std::vector<Index> reordered = judge_layouts(lineup_);
    result_.groups = group_kernels(lineup_, corrections_.kernels);
    list_arrays();
    for (const int side : both_sides) check_repeat(side, second_run(side));
    find_first_differences();
    name_suspect();
    note_layouts(reordered);
    note_addresses();
    judge();
    return std::move(result_);
  }

 private:
  void add(Finding finding) { result_.findings.push_back(std::move(finding)); }
  bool passes(double distance) const { return rules_.tolerance && distance <= *rules_.tolerance; }

  bool is_ignored(int side, Index series) {
    bool ignored = false;
    for (const Index array : lineup_.sides[side].series[series].arrays) {
      const std::string& name = lineup_.trace(side).arrays[array].name;
      if (std::find(rules_.ignored.begin(), rules_.ignored.end(), name) == rules_.ignored.end())
        continue;
      ignored = true;
      result_.rules_used.insert(name);
    }
    return ignored;
  }

  /// The pairs first, under their own numbers.
  void list_arrays() {
    constexpr std::int64_t most_points = 120;
    result_.arrays.resize(lineup_.pairs.size());
    for (const int side : both_sides) {
      for (Index series = 0; series < lineup_.sides[side].series.size(); ++series) {
        const Series& own = lineup_.sides[side].series[series];
        const bool ignored = is_ignored(side, series);
        if (own.pair == none && (own.writes.empty() || is_addresses(side, series))) continue;
        ArrayHistory& history =
            own.pair != none ? result_.arrays[own.pair] : result_.arrays.emplace_back();
        history.names[side] = lineup_.sides[side].name(series);
        history.ignored = history.ignored || ignored;
      }
    }
    const Trace& baseline = lineup_.trace(0);
    std::int64_t launch = 0;
    for (const Checkpoint& at : lineup_.checkpoints) {
      if (at.step[0] != none) launch = baseline.steps[at.step[0]].launch;
      ArrayHistory& history = result_.arrays[at.pair];
      history.last_distance = lineup_.distance_at(at);
      add_point(history, launch, history.last_distance, baseline.launches / most_points + 1);
    }
  }

  void check_repeat(int side, const std::optional<Trace>& second) {
    const Trace& first = lineup_.trace(side);
    if (!second || !first.finished) return;
    const std::optional<Lineup> own = line_up_repeat(first, *second);
    if (!own) return;
    // Scratch that the other program lacks may vary freely.
    const auto counts = [&](Index pair) {
      const Side& main = lineup_.sides[side];
      const Index paired = main.series[main.series_of[own->series(0, pair).arrays.front()]].pair;
      return paired != none && !result_.arrays[paired].ignored;
    };
    Index start = none;
    scatter_[side].resize(first.writes.size());
    for (Index number = 0; number < own->checkpoints.size(); ++number) {
      const Checkpoint& at = own->checkpoints[number];
      for (Index write = at.from[0]; write < at.to[0]; ++write) {
        scatter_[side][own->series(0, at.pair).writes[write]] =
            static_cast<float>(own->distance_at(at));
      }
      if (start == none && counts(at.pair) &&
          !have_same_bits(own->state(0, at), own->state(1, at), true)) {
        start = number;
      }
    }
    if (start == none) return;
    std::optional<double> apart;
    for (Index pair = 0; pair < own->pairs.size(); ++pair) {
      const State& a = own->last_state(0, pair);
      const State& b = own->last_state(1, pair);
      if (!counts(pair) || have_same_bits(a, b, true)) continue;
      apart = std::max(apart.value_or(0), distance(a, b, own->pairs[pair].element, true));
    }
    const bool fails = apart && !passes(*apart);
    repeats_ = repeats_ && !fails;
    const Site site = blame(*own, start).site;
    add({FindingKind::not_repeatable,
         fails ? Effect::fault : Effect::note,
         {{"program", program_names[side]}, {"kernel", site.kernel[0]}, {"array", site.array[0]}},
         {{"launch", site.launch[0]}, {"distance", apart.value_or(0)}}});
  }

  void find_first_differences() {
    Index shared_nan = none;
    for (Index number = 0; number < lineup_.checkpoints.size() && !result_.first_nan; ++number) {
      const Checkpoint& at = lineup_.checkpoints[number];
      const State& a = lineup_.state(0, at);
      const State& b = lineup_.state(1, at);
      if (result_.arrays[at.pair].ignored) continue;
      if (!result_.first && !have_same_bits(a, b, lineup_.pairs[at.pair].by_position)) {
        result_.first = blame(lineup_, number);
      }
      if (a.nans != b.nans && shared_nan == none) result_.first_nan = blame_nan(lineup_, number);
      // NaNs that both sides begin with are a filler.
      if (a.nans > lineup_.state(0, at.pair, at.from[0]).nans &&
          (at.from[0] > 0 || a.nans < a.count)) {
        shared_nan = std::min(shared_nan, number);
      }
    }
    if (!result_.first_nan && shared_nan != none)
      result_.first_nan = blame_nan(lineup_, shared_nan);
  }

  void note_late_writes(const Checkpoint& at) {
    for (const int side : both_sides) {
      if (at.step[side] == none) continue;
      const Trace& trace = lineup_.trace(side);
      const trace::Step& blamed = trace.steps[at.step[side]];
      const auto late = std::find_if(
          trace.writes.begin() + blamed.first_write, trace.writes.end(),
          [&](const trace::Write& write) { return write.since_launch <= blamed.launch; });
      if (late == trace.writes.end()) continue;
      result_.uncertain = true;
      add({FindingKind::uncertain_launch,
           Effect::note,
           {{"program", program_names[side]}, {"array", trace.arrays[late->array].name}},
           {{"from", late->since_launch}, {"to", trace.steps[late->step].launch - 1}}});
    }
  }

  void name_suspect() {
    constexpr std::size_t most_notes = 8;
    const Suspicion suspicion = find_suspect(lineup_, scatter_);
    std::size_t notes = 0;
    for (const Index number : suspicion.contained) {
      const ArrayHistory& history = result_.arrays[lineup_.checkpoints[number].pair];
      if (history.ignored || history.last_distance == 0 || ++notes > most_notes) continue;
      const Site site = blame(lineup_, number).site;
      const int side = site.launch[1] >= 0 ? 1 : 0;
      add({FindingKind::contained_difference,
           Effect::note,
           {{"array", site.array[1]}, {"kernel", site.kernel[side]}},
           {{"launch", site.launch[side]}, {"distance", site.distance}}});
    }
    if (suspicion.suspect == none) return;
    note_late_writes(lineup_.checkpoints[suspicion.suspect]);
    if (const Index input = tipping_input(lineup_, suspicion.suspect); input != none) {
      const Site site = blame(lineup_, suspicion.suspect).site;
      add({FindingKind::threshold,
           Effect::note,
           {{"kernel", site.kernel[1]}, {"array", site.array[1]}},
           {{"launch", site.launch[1]},
            {"distance", lineup_.distance_at(lineup_.checkpoints[input])}}});
      return;
    }
    if (suspicion.rival == none) {
      result_.suspect = blame_suspect(lineup_, suspicion.suspect, result_.findings);
      result_.suspect->site.distance = suspicion.distance;
      result_.movers = possible_movers(lineup_, suspicion.suspect);
      return;
    }
    result_.origins = {blame(lineup_, suspicion.suspect), blame(lineup_, suspicion.rival)};
    const Site& early = result_.origins[0].site;
    const Site& late = result_.origins[1].site;
    add({FindingKind::two_origins,
         Effect::note,
         {{"kernel", early.kernel[1]},
          {"array", early.array[1]},
          {"later_kernel", late.kernel[1]},
          {"later_array", late.array[1]}}});
  }

  void note_layouts(const std::vector<Index>& reordered) {
    constexpr std::size_t most_names = 4;
    std::vector<std::string> names;
    for (Index pair = 0; pair < lineup_.pairs.size(); ++pair) {
      const ArrayHistory& history = result_.arrays[pair];
      if (history.ignored || lineup_.pairs[pair].by_position) continue;
      if (std::find(reordered.begin(), reordered.end(), pair) != reordered.end()) {
        add({FindingKind::reordered, Effect::doubt, {{"array", history.names[1]}}});
      } else if (placed_distance(lineup_.last_state(0, pair), lineup_.last_state(1, pair)) >
                 1000 * std::max(history.last_distance, epsilon_of(lineup_.pairs[pair].element))) {
        names.push_back(history.names[1]);
      }
    }
    const auto count = static_cast<double>(names.size());
    names.resize(std::min(names.size(), most_names));
    if (count > 0)
      add({FindingKind::other_layout, Effect::note, {{"arrays", join(names)}}, {{"count", count}}});
  }

  bool is_addresses(int side, Index series) const {
    const Side& own = lineup_.sides[side];
    return !own.series[series].writes.empty() && own.array_of(series).holds_addresses;
  }

  void note_addresses() {
    constexpr std::size_t most_names = 4;
    for (const int side : both_sides) {
      const Side& own = lineup_.sides[side];
      std::vector<std::string> names;
      for (Index series = 0; series < own.series.size(); ++series) {
        if (own.series[series].pair == none && is_addresses(side, series))
          names.push_back(own.name(series));
      }
      if (names.empty()) continue;
      const auto count = static_cast<double>(names.size());
      names.resize(std::min(names.size(), most_names));
      add({FindingKind::addresses,
           Effect::note,
           {{"program", program_names[side]}, {"arrays", join(names)}},
           {{"count", count}}});
    }
  }

  void judge() {
    if (!lineup_.trace(0).finished || !lineup_.trace(1).finished) {
      result_.verdict = Verdict::failed;
      return;
    }
    double paired = 0;
    double differing = 0;
    bool identical = true;
    const ArrayHistory* furthest = nullptr;
    for (Index pair = 0; pair < lineup_.pairs.size(); ++pair) {
      ArrayHistory& history = result_.arrays[pair];
      if (history.ignored || history.launches.empty()) continue;
      ++paired;
      if (have_same_bits(lineup_.last_state(0, pair), lineup_.last_state(1, pair),
                         lineup_.pairs[pair].by_position)) {
        continue;
      }
      identical = false;
      history.differs = !passes(history.last_distance);
      if (!history.differs) continue;
      ++differing;
      if (furthest == nullptr || history.last_distance > furthest->last_distance)
        furthest = &history;
    }
    if (paired == 0) {
      // Programs whose memory cannot be traced still have times to compare.
      const bool unseen = !lineup_.trace(0).untraced.empty() || !lineup_.trace(1).untraced.empty();
      if (!unseen) result_.verdict = Verdict::failed;
      return add({FindingKind::no_arrays_paired, unseen ? Effect::doubt : Effect::fault});
    }
    result_.verdict = identical ? Verdict::identical : Verdict::within_tolerance;
    if (!repeats_) result_.verdict = Verdict::not_repeatable;
    if (furthest == nullptr || (!repeats_ && !result_.suspect)) return;
    result_.verdict = Verdict::differs;
    add({FindingKind::arrays_differ,
         Effect::fault,
         {{"array", furthest->names[1]}},
         {{"count", differing},
          {"paired", paired},
          {"distance", furthest->last_distance},
          {"tolerance", rules_.tolerance.value_or(0)}}});
  }

  const Rules& rules_;
  RankComparison result_;
  Corrections corrections_;
  Lineup lineup_;
  Scatter scatter_;
  bool repeats_ = true;
};

}  // namespace

RankComparison compare_traces(const Trace& a, const Trace& b, const SecondRun& second_run,
                              const Rules& rules) {
  return Comparer(a, b, rules).compare(second_run);
}

}  // namespace parity::programs
