#include "programs/verdict/evidence.hpp"

namespace parity::programs {
namespace {

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// When two paired arrays came to differ by what only one of them holds, in A's steps.
struct Gap {
  Index opened = none;
  Index last_changed = none;
  bool by_erasing = false;  ///< whether a side lost values that both had
};

Gap follow_gap(const Evidence& evidence, Index pair, Index last_step) {
  const Lineup& lineup = evidence.lineup;
  const double noise = std::max(evidence.rules.tolerance.value_or(0),
                                rounding_limit(digits_of(lineup.pairs[pair].element)));
  Gap gap;
  Index step = 0;
  double size = 0;
  Both<double> counts{};
  for (const Index number : evidence.checkpoints_of(pair)) {
    const Checkpoint& at = lineup.checkpoints[number];
    if (at.step[0] != none) step = at.step[0];
    if (step > last_step) break;
    const Both<State> now = {lineup.state(0, at), lineup.state(1, at)};
    const double new_size = now[0].sums.absolute - now[1].sums.absolute;
    const double missing = 1.0 * now[0].count - now[1].count;
    const int emptier = missing > 0 ? 1 : 0;
    if (missing == 0) {
      gap = {};
    } else if (gap.opened == none || missing != counts[0] - counts[1] ||
               std::abs(new_size - size) > 1e-3 * std::abs(size) + noise * now[0].sums.absolute) {
      if (gap.opened == none) gap.by_erasing = now[emptier].count < counts[emptier];
      gap.opened = std::min(gap.opened, step);
      gap.last_changed = step;
    }
    size = new_size;
    counts = {1.0 * now[0].count, 1.0 * now[1].count};
  }
  return gap;
}

/// Whether what one side leaves empty has its mirror image, as a halo or its corners have, and a
/// loop that stops short has not.
bool is_symmetric_gap(const Laid& laid) {
  Both<std::vector<bool>> empty;
  laid.overlay.for_each_row([&](const Row& row) {
    for (std::int64_t place = 0; place < row.length; ++place) {
      const Both<std::int64_t> at = row.at(place);
      const bool is_unset = laid.columns[0].is_unset(at[0]);
      for (const int side : both_sides)
        empty[side].push_back(is_unset || laid.columns[side].value(at[side]) == 0);
    }
    return true;
  });
  for (std::size_t place = 0, size = empty[0].size(); place < size; ++place) {
    if (empty[0][place] != empty[1][place] && !empty[empty[0][place] ? 0 : 1][size - 1 - place])
      return false;
  }
  return true;
}

}  // namespace

const State& state_of(const Trace& trace, Index write) {
  static const State zeros;
  return write != none ? trace.writes[write].state : zeros;
}

// No element is further off than the norm of all the differences, which the fingerprints estimate
// from two projections. Those fall short of it by `doubt` once in a thousand times.
Standing standing_of_fingerprints(const Both<State>& states, Element element, bool by_position,
                                  const Rules& rules) {
  constexpr double doubt = 30;
  const auto& [a, b] = states;
  if (a.ordered == b.ordered) return Standing::same;
  if (a.unordered == b.unordered && !by_position) return Standing::in_doubt;
  if (!rules.tolerance || element == Element::integer || a.nans != b.nans) return Standing::differs;
  const double least_scale = a.sums.absolute > 0 ? a.sums.squares / a.sums.absolute : 0;
  const double norm = std::sqrt(a.sums.squares);
  if (a.count == b.count && a.nans == 0 &&
      doubt * std::max(placed_distance(a, b), epsilon_of(element)) * norm <=
          *rules.tolerance * least_scale) {
    return Standing::within_tolerance;
  }
  const double most_passing = *rules.tolerance * std::sqrt(std::max(a.count, b.count));
  return distance(a, b, element, by_position) > 3 * most_passing ? Standing::differs
                                                                 : Standing::in_doubt;
}

Evidence::Evidence(const Lineup& lined_up, const KernelGroups& groups, const Rules& given,
                   Both<Steadiness> own_runs)
    : lineup(lined_up),
      rules(given),
      history{History(lined_up.trace(0)), History(lined_up.trace(1))},
      repeats(std::move(own_runs)),
      matcher(given),
      opposite_(lined_up.trace(0).writes.size(), none),
      checkpoints_(lined_up.pairs.size()) {
  for (const int side : both_sides) {
    groups_[side].resize(trace(side).kernels.size());
    for (Index number = 0; number < groups_[side].size(); ++number) {
      const trace::TracedKernel& kernel = trace(side).kernels[number];
      const auto found = groups[side].find({kernel.label, kernel.symbol});
      if (!kernel.is_launch() || found == groups[side].end()) continue;
      for (const auto& [group, share] : found->second) {
        groups_[side][number].push_back(group);
        members_[group][side].push_back(number);
      }
    }
  }
  for (Index number = 0; number < lineup.checkpoints.size(); ++number) {
    const Checkpoint& at = lineup.checkpoints[number];
    checkpoints_[at.pair].push_back(number);
    if (at.to[0] == 0 || at.to[1] == 0) continue;
    const Index own = lineup.series(0, at.pair).writes[at.to[0] - 1];
    const Index other = lineup.series(1, at.pair).writes[at.to[1] - 1];
    const auto gap = [&](Index write) {
      return unplaced_distance(trace(0).writes[own].state, trace(1).writes[write].state);
    };
    if (opposite_[own] == none || gap(other) < gap(opposite_[own])) opposite_[own] = other;
  }
}

Index Evidence::pair_of(int side, const Kept& kept) const {
  const Side& own = lineup.sides[side];
  if (kept.array == none) return none;
  return kept.write != none ? own.pair_written(kept.write)
                            : own.series[own.series_of[kept.array]].pair;
}

bool Evidence::has_ever_agreed(Index pair) const {
  constexpr float beyond_chance = 2;
  if (pair == none) return false;
  return std::any_of(checkpoints_[pair].begin(), checkpoints_[pair].end(), [&](Index number) {
    const Checkpoint& at = lineup.checkpoints[number];
    return lineup.state(0, at).count > 0 &&
           shared_digits(lineup.state(0, at), lineup.state(1, at)) >= beyond_chance;
  });
}

bool Evidence::are_partners(const Both<Index>& kernels) const {
  const std::vector<Index>& own = groups_[0][kernels[0]];
  const std::vector<Index>& other = groups_[1][kernels[1]];
  return std::find_first_of(own.begin(), own.end(), other.begin(), other.end()) != own.end();
}

bool Evidence::has_partner(int side, Index kernel) const {
  return std::any_of(groups_[side][kernel].begin(), groups_[side][kernel].end(),
                     [&](Index group) { return !members_.at(group)[1 - side].empty(); });
}

std::vector<Both<Index>> Evidence::twin_kernels() const {
  std::vector<Both<Index>> twins;
  for (const auto& [group, kernels] : members_) {
    if (kernels[0].size() == 1 && kernels[1].size() == 1)
      twins.push_back({kernels[0][0], kernels[1][0]});
  }
  return twins;
}

bool Evidence::is_wanted(const std::vector<std::string>& names) const {
  const auto is_among = [&](const std::vector<std::string>& listed) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return has(listed, name); });
  };
  return !is_among(rules.ignored) && (rules.only.empty() || is_among(rules.only));
}

bool Evidence::is_wanted(int side, Index array) const {
  std::vector<std::string> names = {name_of(side, array)};
  Both<std::string> unpaired;
  unpaired[side] = names[0];
  if (std::find(rules.pairs.begin(), rules.pairs.end(), unpaired) != rules.pairs.end())
    return false;
  const Side& own = lineup.sides[side];
  if (const Index pair = own.series[own.series_of[array]].pair; pair != none) {
    for (const Index other : lineup.series(1 - side, pair).arrays) {
      names.push_back(name_of(1 - side, other));
    }
  } else {
    std::swap(unpaired[0], unpaired[1]);
    if (std::find(rules.pairs.begin(), rules.pairs.end(), unpaired) != rules.pairs.end())
      return false;
  }
  return is_wanted(names);
}

bool Evidence::is_given(const Both<Index>& arrays) const {
  const Both<std::string> names = {name_of(0, arrays[0]), name_of(1, arrays[1])};
  return std::find(rules.pairs.begin(), rules.pairs.end(), names) != rules.pairs.end();
}

// Elements that only one side fills are a margin if nothing can have used them: the host never had
// the array, or kernels have read it since, and yet every other result agrees.
Standing Evidence::standing_of_margin(const Kept& kept, Index b_array,
                                      const Likeness& likeness) const {
  const Tally& tally = likeness.tally;
  const Standing otherwise = tally.beyond > 0 ? Standing::differs : Standing::in_doubt;
  const Index pair = pair_of(0, kept);
  if (pair == none || kept.write == none ||
      tally.beyond + likeness.uncovered >= tally.filled - tally.alone[0]) {
    return otherwise;
  }
  const Gap gap = follow_gap(*this, pair, trace(0).writes[kept.write].step);
  if (history[0].is_out_of_sight(kept.array) || history[1].is_out_of_sight(b_array)) {
    return gap.by_erasing && !history[0].is_intermediate(kept) ? otherwise : Standing::same;
  }
  if (gap.opened == none || gap.by_erasing) return otherwise;
  if (history[0].is_used_after(kept.array, gap.last_changed)) {
    const bool may_be_result = history[0].is_handed_over(kept.write) && tally.beyond > 0 &&
                               likeness.shown && !is_symmetric_gap(*likeness.shown);
    return may_be_result ? Standing::in_doubt : Standing::same;
  }
  return history[0].is_used_after(kept.array, gap.opened) ? Standing::in_doubt : otherwise;
}

Assessment Evidence::assess(const Both<const Kept*>& kept, const Likeness& likeness) const {
  const Tally& tally = likeness.tally;
  Assessment found{tally.unequal > 0 ? Standing::within_tolerance : Standing::same,
                   tally.distance,
                   std::nullopt,
                   tally.beyond,
                   tally.compared,
                   likeness.shown};
  const bool in_any_order = repeats[0].in_any_order.count(kept[0]->array) > 0 ||
                            repeats[1].in_any_order.count(kept[1]->array) > 0;
  if (likeness.moved && in_any_order) {
    found.standing = likeness.moved_exactly ? Standing::same : Standing::within_tolerance;
    found.distance = 0;
    found.reason = FindingKind::any_order;
  } else if (likeness.moved) {
    found.standing = Standing::differs;
    found.reason = FindingKind::reordered;
  } else if (tally.beyond > tally.alone[0] + tally.alone[1]) {
    found.standing = Standing::differs;
  } else if (!likeness.is_whole()) {
    const Standing margin = standing_of_margin(*kept[0], kept[1]->array, likeness);
    found.count += likeness.uncovered;
    if (margin == Standing::same) {
      found.standing = tally.unequal > tally.beyond ? Standing::within_tolerance : Standing::same;
      found.distance = 0;
      found.reason = FindingKind::unused_margins;
    } else {
      found.standing = margin;
      if (margin == Standing::in_doubt) found.reason = FindingKind::margin_in_doubt;
    }
  } else if (tally.filled > 0 && tally.numbers == 0) {
    found.standing = Standing::in_doubt;
    found.reason = FindingKind::only_nans;
  } else if (tally.unset_in_b > 0 && !history[0].is_ever_read(kept[0]->array) &&
             !history[0].is_out_of_sight(kept[0]->array)) {
    found.standing = Standing::in_doubt;
    found.reason = FindingKind::left_unset;
    found.count = tally.unset_in_b;
  }
  return found;
}

Assessment Evidence::assess_writes(const Both<Index>& writes, Index pair) const {
  const Both<State> states = {state_of(trace(0), writes[0]), state_of(trace(1), writes[1])};
  const bool by_position = pair != none && lineup.pairs[pair].by_position;
  const Element element = pair != none ? lineup.pairs[pair].element
                          : writes[0] != none
                              ? trace(0).arrays[trace(0).writes[writes[0]].array].element
                              : Element::f64;
  Assessment found;
  found.standing = standing_of_fingerprints(states, element, by_position, rules);
  found.distance = distance(states[0], states[1], element, by_position);
  // What only one side fills may be a margin.
  if (found.standing == Standing::differs && states[0].count != states[1].count &&
      found.distance * std::max(states[0].count, states[1].count) <
          100 * std::abs(1.0 * states[0].count - states[1].count) &&
      2 * std::min(states[0].count, states[1].count) > std::max(states[0].count, states[1].count) &&
      states[0].nans == states[1].nans) {
    found.standing = Standing::in_doubt;
  }
  if (found.standing == Standing::in_doubt) found.reason = FindingKind::values_not_kept;
  if (found.standing == Standing::same && states[0].count > 0 &&
      states[0].nans == states[0].count) {
    found.standing = Standing::in_doubt;
    found.reason = FindingKind::only_nans;
  }
  return found;
}

Assessment Evidence::assess(const Both<const Kept*>& kept) {
  if (kept[0]->place == 0 || kept[1]->place == 0) {
    if (kept[0]->is_handover() && kept[0]->hash == kept[1]->hash) return {};
    return assess_writes({kept[0]->write, kept[1]->write}, pair_of(0, *kept[0]));
  }
  return assess(kept, matcher.compare(trace(0).contents(*kept[0]), trace(1).contents(*kept[1]),
                                      {kept[0]->array, kept[1]->array}));
}

Site Evidence::site_of(const Both<Index>& arrays, const Both<Index>& writes) const {
  Site site;
  site.rank = static_cast<int>(trace(0).rank);
  for (const int side : both_sides) {
    const Index author = history[side].author_of(writes[side]);
    site.array[side] = arrays[side] != none ? name_of(side, arrays[side]) : "";
    site.kernel[side] = author != none ? trace(side).kernel_of(author).name : "";
    site.launch[side] = author != none ? std::int64_t{trace(side).steps[author].launch} : -1;
  }
  return site;
}

void Evidence::enter(std::int64_t Coverage::*kind, const Both<Index>& arrays,
                     const Both<Index>& writes, const Assessment& found) {
  judgement.count(kind, found.standing);
  judgement.bits_differ = judgement.bits_differ || (found.distance > 0 && !found.shown);
  for (const int side : both_sides) {
    if (arrays[side] == none) continue;
    Judgement::ArrayStanding& kept = judgement.arrays[side][arrays[side]];
    kept = {std::max(kept.standing, found.standing), std::max(kept.distance, found.distance)};
    if (trace(side).arrays[arrays[side]].element == Element::f32) judgement.digits = float_digits;
  }
  Site site = site_of(arrays, writes);
  const std::string name = array_name(site.array);
  if (found.standing <= Standing::within_tolerance) {
    if (found.reason) judgement.list(*found.reason, name);
    if (found.shown && found.shown->overlay.reorders())
      judgement.list(FindingKind::transposed_layout, name);
  } else {
    const bool differs = found.standing == Standing::differs;
    Finding finding{
        differs ? FindingKind::result_differs : *found.reason,
        differs ? Effect::fault : Effect::doubt,
        {{"array", name}, {"kernel", site.kernel[site.kernel[1].empty() ? 0 : 1]}},
        {{"distance", found.distance}, {"count", found.count}, {"compared", found.compared}}};
    if (differs && found.reason) finding.figures["moved"] = 1;
    if (differs && writes[1] == none) finding.figures["unwritten"] = 1;
    if (differs && kind == &Coverage::arrays && writes[1] != none &&
        history[1].is_used_after(arrays[1], trace(1).writes[writes[1]].step))
      judgement.has_read_a_difference = true;
    judgement.remark(std::move(finding));
  }
  if (found.standing == Standing::in_doubt || found.distance == 0) return;
  const bool is_further = !judgement.furthest || found.distance > judgement.furthest->distance;
  if (!is_further) return;
  site.distance = found.distance;
  if (found.shown && found.standing == Standing::differs) {
    site.elements = mismatch_of(*found.shown, rules.tolerance.value_or(0));
    if (site.elements) site.elements->output = name;
  }
  judgement.furthest = site;
}

}  // namespace parity::programs
