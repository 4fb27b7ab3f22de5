// The alignment says which of A's outputs a write should equal, but the values have the last word:
// a write that agrees with any output nearby has found its place.
#include "programs/lockstep/follower.hpp"

#include "programs/trace/lifetimes.hpp"

namespace parity::programs {
namespace {

constexpr double much_closer = 4;

void add_move(std::vector<Move>& moves, const Move& move) {
  const auto is_same_kernel = [&](const Move& other) { return other.kernel == move.kernel; };
  if (std::none_of(moves.begin(), moves.end(), is_same_kernel)) moves.push_back(move);
}

bool is_varied(const trace::Fingerprint& print) {
  return print.integer_words > 1 || !trace::is_uniform(print.wide, print.wide_count);
}

}  // namespace

double Follower::distance_from(Index allocation, const Output& output) {
  const Element own = bench_.plan.arrays[0][output.array].element;
  const LiveArray& live = bench_.b.arrays()[allocation];
  const Element other =
      bench_.plan.mixes_precisions ? bench_.plan.arrays[1][planned(allocation)].element : own;
  return unplaced_distance(state_of(output.print, own), state_of(live.print, other));
}

/// The outputs of the array's partners that B may be at: those not yet agreed with, and the last
/// that was.
std::vector<OutputPointer> Follower::near_outputs(Index array) {
  std::vector<OutputPointer> near;
  for (const Index partner : bench_.plan.arrays[1][array].partners) {
    const std::deque<OutputPointer>& all = bench_.leader.outputs_of(partner);
    near.insert(near.end(), all.begin(), all.end());
  }
  const Index next = bench_.alignment.next();
  const auto rank = [&](const OutputPointer& one) {
    return std::tuple(one->has_agreed, one->position + 1 < next,
                      one->position + 1 < next ? next - one->position : one->position);
  };
  std::sort(near.begin(), near.end(),
            [&](const OutputPointer& a, const OutputPointer& b) { return rank(a) < rank(b); });
  return near;
}

// The last that the aimed events write; or the next, if B's move has no aim and no mark comes
// between; or else what A has there already.
OutputPointer Follower::expected_output(Index allocation, const Move& move) {
  Followed& own = arrays_[allocation];
  Alignment& alignment = bench_.alignment;
  const bool is_aimed = move.aim.exists();
  const Index start = is_aimed ? move.aim.first : alignment.next() - std::min(alignment.next(), 1U);
  const auto choose = [&](Index end) {
    std::vector<OutputPointer> near = near_outputs(planned(allocation));
    std::sort(near.begin(), near.end(), [](const OutputPointer& a, const OutputPointer& b) {
      return a->position < b->position;
    });
    OutputPointer best;
    for (const OutputPointer& output : near) {
      if (output->position < start || output->position >= end || (!is_aimed && output->is_done))
        continue;
      const bool is_later_part =
          best && move.aim.holds(output->position) && output->allocation == best->allocation;
      if (!best || is_later_part ||
          much_closer * distance_from(allocation, *output) < distance_from(allocation, *best))
        best = output;
    }
    return best;
  };
  if (const OutputPointer found = is_aimed ? choose(move.aim.last + 1) : nullptr) return found;
  if (!is_aimed && own.awaited) return own.awaited;
  const bool may_be_part_of_mark =
      !is_aimed && bench_.plan.kernels[1][move.kernel].is_launch() &&
      bench_.plan.kernels[1][move.kernel].partners.empty() &&
      bench_.plan.kernels[1][move.kernel].unfinished.count(planned(allocation)) > 0;
  const Index end = alignment.next_mark(is_aimed ? move.aim.last + 1 : alignment.next());
  if (const OutputPointer found = choose(end + (may_be_part_of_mark ? 1 : 0))) return found;
  OutputPointer current;
  for (const OutputPointer& output : near_outputs(planned(allocation))) {
    const auto rank = [&](const Output& one) {
      return std::pair(one.allocation == own.counterpart, one.position);
    };
    if (output->position < end && (!current || rank(*output) > rank(*current))) current = output;
  }
  return current;
}

/// What A writes to its counterpart next, if it does so by that position.
OutputPointer Follower::next_output(Index allocation, Index last) {
  for (const OutputPointer& output : near_outputs(planned(allocation))) {
    const Followed& own = arrays_[allocation];
    if (!output->is_done && output->allocation == own.counterpart &&
        output->position > own.agreed_at && output->position <= last)
      return output;
  }
  return nullptr;
}

// A program that keeps a pool of temporaries may give each another use at every step. Places count,
// since the arrays of a symmetric problem are one another's mirror images.
OutputPointer Follower::closer_output(Index allocation, const Move& move,
                                      const OutputPointer& expected) {
  const LiveArray& live = bench_.b.arrays()[allocation];
  const auto distance = [&](const Output& output) {
    const Element element = bench_.plan.arrays[0][output.array].element;
    return element == Element::integer
               ? 1
               : placed_distance(state_of(output.print, element), state_of(live.print, element));
  };
  OutputPointer best = expected;
  double least = std::min(expected ? distance(*expected) : 1, 1.0) / much_closer / much_closer;
  for (Index position = move.aim.first; move.aim.holds(position) && is_varied(live.print);
       ++position) {
    for (const OutputPointer& output : bench_.leader[position].outputs) {
      if (output->is_done || output->bytes != live.bytes || distance(*output) >= least) continue;
      best = output;
      least = distance(*output);
    }
  }
  return best;
}

/// Outputs that the plan does not pair with it, and that it may hold all or a part of.
std::vector<OutputPointer> Follower::strangers(Index allocation, const Move& move) {
  constexpr double alike = 1e-3;
  constexpr int most_introductions = 2;
  const LiveArray& live = bench_.b.arrays()[allocation];
  const Index array = planned(allocation);
  std::vector<OutputPointer> found;
  if (!is_varied(live.print)) return found;
  for (Index position = bench_.alignment.earliest(); position < bench_.leader.end(); ++position) {
    for (const OutputPointer& output : bench_.leader[position].outputs) {
      if (bench_.plan.arrays[1][array].partners.count(output->array) > 0 ||
          !is_varied(output->print))
        continue;
      const bool may_be_part = move.aim.holds(position) &&
                               (output->bytes >= 2 * live.bytes || live.bytes >= 2 * output->bytes);
      const bool is_alike = !arrays_[allocation].has_agreed && !output->has_agreed &&
                            distance_from(allocation, *output) < alike;
      if ((is_alike || may_be_part) &&
          ++introductions_[{output->array, array}] <= most_introductions)
        found.push_back(output);
    }
  }
  return found;
}

Contents Follower::contents_of(Index allocation) {
  if (in_window_ != allocation) window_ = bench_.b.read(allocation);
  in_window_ = allocation;
  return bench_.b.contents({window_, bench_.b.arrays()[allocation].bytes});
}

std::optional<Meeting> Follower::meet(Index allocation, Output& output) {
  const Values* values = bench_.leader.values_of(output);
  if (values == nullptr) return std::nullopt;
  const bool undoes_shifts =
      bench_.repairs.undoes_shifts && bench_.repairs.cover(key_of(allocation, output));
  return fitter_.meet({output.array, planned(allocation)}, *values,
                      {bench_.leader.contents(*values), contents_of(allocation)},
                      arrays_[allocation].far_off, output.is_taken, undoes_shifts);
}

// Small elements that B has just written would pass for their own older values.
bool Follower::is_step_forward(Index allocation, const std::optional<Meeting>& meeting,
                               const Output& output) {
  const Followed& own = arrays_[allocation];
  const bool is_past = output.has_agreed ||
                       (output.allocation == own.counterpart && output.position < own.agreed_at);
  return meeting && meeting->agrees() && !(is_past && meeting->gap.excused > 0);
}

// A kernel that leaves one array half done does so with the others that it is given in turn.
bool Follower::may_be_unfinished(Index allocation, const Move& move) {
  const std::set<Index>& unfinished = bench_.plan.kernels[1][move.kernel].unfinished;
  const std::vector<Plan::Array>& all = bench_.plan.arrays[1];
  return std::any_of(unfinished.begin(), unfinished.end(), [&](Index array) {
    return array == planned(allocation) ||
           (bench_.b.changed().size() == 1 && all[array].bytes == all[planned(allocation)].bytes);
  });
}

// In mid-step the loose elements may be other numbers that are only small, so they wait for the
// end.
void Follower::apply(Index allocation, const Meeting& meeting, Mark furthest) {
  if (meeting.gap.near == 0 && !(furthest == Mark::fresh && meeting.gap.fresh > 0)) return;
  const Contents contents = bench_.b.contents({window_, bench_.b.arrays()[allocation].bytes});
  for (const Snap& snap : meeting.snaps) snap.apply(contents, window_, furthest);
  bench_.b.write_back(allocation);
}

void Follower::agree(Index allocation, const OutputPointer& output, const Meeting* meeting) {
  Followed& own = arrays_[allocation];
  Plan& plan = bench_.plan;
  if (meeting != nullptr && meeting->gap.near > 0 && !bench_.seen.first)
    bench_.seen.first = describe(allocation, *output, *meeting);
  if (!own.authors.empty() && plan.kernels[1][own.authors.back().kernel].is_launch()) {
    const Gap gap = meeting != nullptr ? meeting->gap : Gap{};
    bench_.seen.add_own_error(
        {bench_.kernel_name(1, own.authors.back().kernel), gap.near_distance, gap.rounding});
  }
  // It was only on its way there, and nothing else went wrong meanwhile.
  if (own.miss.output &&
      (own.miss.output->position == output->position ||
       ((meeting == nullptr || meeting->far_off.size() <= own.miss.far_before) &&
        end_of_row(own.miss.output) == output)) &&
      own.miss.last_differing_step == last_differing_step_ && !own.authors.empty() &&
      !bench_.repairs.cover(own.miss.site)) {
    if (!own.miss.authors.empty()) {
      plan.kernels[1][own.miss.authors.back().kernel].unfinished.insert(planned(allocation));
    } else if (const Index missed = own.miss.output->position; missed >= bench_.leader.begin()) {
      plan.kernels[0][bench_.leader[missed].kernel].is_put_off = true;
    }
    if (own.miss.was_first) bench_.seen.differences.erase(own.miss.site);
  }
  if (meeting != nullptr) apply(allocation, *meeting, Mark::loose);
  plan.pair_arrays({output->array, planned(allocation)});
  output->is_taken = output->is_done = output->has_agreed = true;
  own.start_afresh(true, output->allocation, meeting != nullptr ? meeting->far_off : FarOff{});
  own.agreed_at = output->position;
  own.misses = 0;
  bench_.lapses.rejoin(allocation, own.far_off.size());
  own.has_agreed = own.has_agreed || is_varied(output->print);
  own.was_identical = own.was_identical || (meeting == nullptr && is_varied(output->print));
  awaiting_.erase(allocation);
}

void Follower::differ(Index allocation, const OutputPointer& output, Meeting& meeting) {
  Followed& own = arrays_[allocation];
  const SiteKey key = key_of(allocation, *output);
  const bool is_gap = own.authors.empty() && misstep_of(allocation, *output) != Misstep::kernel;
  const bool counts =
      !bench_.plan.arrays[1][planned(allocation)].is_ignored && meeting.gap.fresh > 0;
  const auto earlier = bench_.seen.differences.find(key);
  const bool is_new = counts && earlier == bench_.seen.differences.end();
  if (is_new || (counts && earlier->second.is_gap && !own.authors.empty())) {
    // What is left to describe is the mistake.
    apply(allocation, meeting, Mark::excused);
    Observations more;
    more.differences[key] = describe(allocation, *output, meeting);
    bench_.seen.add(more);
  }
  // The last write to differ may only have been on its way here.
  const bool goes_on = counts && own.miss.was_first && own.miss.output == output &&
                       own.miss.site == key && !own.miss.authors.empty() && !own.authors.empty() &&
                       meeting.gap.distance < earlier->second.site.distance;
  if (goes_on) {
    for (const Move& move : own.miss.authors) {
      if (std::none_of(own.authors.begin(), own.authors.end(),
                       [&](const Move& one) { return one.kernel == move.kernel; }))
        own.authors.insert(own.authors.begin(), move);
    }
    earlier->second.site.kernel[1] = describe(allocation, *output, meeting).site.kernel[1];
  }
  // In a layout that is not known, only the values as a whole can be seen to differ.
  constexpr double far_apart = 0.1;
  const bool is_same_size = output->bytes == bench_.b.arrays()[allocation].bytes;
  const bool is_laid_right = meeting.is_proven || (own.was_identical && meeting.is_in_place()) ||
                             (is_same_size && bench_.plan.arrays[0][output->array].name ==
                                                  bench_.plan.arrays[1][planned(allocation)].name);
  const double unplaced = distance_from(allocation, *output);
  const bool has_other_values =
      bench_.plan.arrays[0][output->array].element == Element::integer
          ? output->print.unordered != bench_.b.arrays()[allocation].print.unordered
          : unplaced > meeting.gap.rounding;
  const bool shows =
      is_laid_right || (is_same_size && has_other_values) || (!is_gap && unplaced > far_apart);
  bench_.lapses.stray(allocation, own.far_off.size());
  if (counts) {
    bench_.lapses.blame(key, bench_.process, bench_.b.step());
    Difference& seen = bench_.seen.differences[key];
    seen.is_sure |= meeting.gap.is_sure && shows && !may_be_scrambled_;
    seen.is_gross |= meeting.gap.is_gross;
    seen.fresh += meeting.gap.fresh;
    seen.leaps += meeting.gap.leaps;
    if (seen.reordered_by.empty()) seen.reordered_by = reorderer_of(allocation, *output);
  }
  const bool repairs = counts && bench_.repairs.cover(key) &&
                       (bench_.repairs.fills_gaps || !is_gap) &&
                       (bench_.repairs.mends_tables || !is_table(bench_.seen.differences[key]));
  apply(allocation, meeting, repairs ? Mark::fresh : Mark::excused);
  if (repairs) {
    may_be_scrambled_ = may_be_scrambled_ || !is_laid_right;
    FarOff left;
    std::set_intersection(own.far_off.begin(), own.far_off.end(), meeting.far_off.begin(),
                          meeting.far_off.end(), std::back_inserter(left));
    meeting.far_off = std::move(left);
  }
  if (!own.authors.empty()) last_differing_step_ = bench_.b.step();
  Miss miss{output, key, own.authors, last_differing_step_, is_new || goes_on, own.far_off.size()};
  own.start_afresh(repairs, output->allocation, std::move(meeting.far_off));
  own.misses = repairs ? 0 : own.misses + 1;
  own.miss = std::move(miss);
  output->is_taken = output->is_done = true;
  awaiting_.erase(allocation);
}

void Follower::judge(Index allocation, const OutputPointer& output) {
  if (bench_.b.arrays()[allocation].print.ordered == output->print.ordered)
    return agree(allocation, output, nullptr);
  std::optional<Meeting> meeting = meet(allocation, *output);
  if (!meeting) {
    bench_.seen.lacked_values = true;
    arrays_[allocation].awaited.reset();
    awaiting_.erase(allocation);
  } else if (meeting->agrees()) {
    agree(allocation, output, &*meeting);
  } else if (const std::string kernel = reorderer_of(allocation, *output);
             bench_.repairs.any_order.count(kernel) > 0) {
    bench_.seen.given_order.insert(kernel);
    apply(allocation, *meeting, Mark::fresh);
    agree(allocation, output, nullptr);
  } else {
    differ(allocation, output, *meeting);
  }
}

OutputPointer Follower::find_agreeing(Index allocation, const std::vector<OutputPointer>& outputs,
                                      std::set<const Output*>& tried) {
  constexpr double alike = 1e-3;
  constexpr int most_meetings = 3;
  const trace::Fingerprint& print = bench_.b.arrays()[allocation].print;
  int meetings = 0;
  for (const OutputPointer& output : outputs) {
    if (output->print.ordered == print.ordered) return output;
  }
  for (const OutputPointer& output : outputs) {
    // Margins blur the fingerprints.
    const bool may_agree =
        distance_from(allocation, *output) < alike ||
        (!arrays_[allocation].far_off.empty() && !output->has_agreed && meetings == 0);
    if (!may_agree || meetings == most_meetings || !tried.insert(output.get()).second) continue;
    ++meetings;
    const std::optional<Meeting> meeting = meet(allocation, *output);
    if (is_step_forward(allocation, meeting, *output) && meeting->gap.loose == 0) return output;
  }
  return nullptr;
}

// The sides of a halo may be filled in another order, so only the end of such a row counts.
OutputPointer Follower::end_of_row(const OutputPointer& start) {
  OutputPointer last = start;
  for (Index position = std::max(start->position + 1, bench_.leader.begin());
       bench_.leader.reach(position); ++position) {
    const Event& event = bench_.leader[position];
    if (!event.is_launch || event.outputs.size() > 1) break;
    if (event.outputs.empty()) continue;
    if (event.outputs[0]->allocation != start->allocation) break;
    last = event.outputs[0];
  }
  return last;
}

// A copy of values that have not been judged yet is their authors' work.
void Follower::inherit_authors(Index allocation) {
  const std::vector<LiveArray>& all = bench_.b.arrays();
  for (const Index source : awaiting_) {
    if (source == allocation || all[source].print.ordered != all[allocation].print.ordered)
      continue;
    for (const Move& move : arrays_[source].authors) add_move(arrays_[allocation].authors, move);
  }
}

Stretch Follower::follow(Index allocation, const Move& move) {
  constexpr int marks_ahead = 8;
  in_window_ = none;
  Followed& own = arrays_[allocation];
  const Index array = planned(allocation);
  const bool is_launch = bench_.plan.kernels[1][move.kernel].is_launch();
  if (is_launch) own.writer = move;
  own.agrees = false;
  const bool has_partner = !bench_.plan.arrays[1][array].partners.empty();
  if (has_partner && is_launch) {
    if (last_fed_step_ != move.step && last_fed_step_ != none) feeders_.clear();
    for (const Move& feeder : feeders_) add_move(own.authors, feeder);
    last_fed_step_ = move.step;
  }
  if (bench_.plan.kernels[1][move.kernel].action == Action::copy) inherit_authors(allocation);
  add_move(own.authors, move);
  std::iter_swap(std::find_if(own.authors.begin(), own.authors.end(),
                              [&](const Move& one) { return one.kernel == move.kernel; }),
                 own.authors.end() - 1);

  Stretch found;
  const auto take = [&](const OutputPointer& output, const Meeting* meeting) {
    if (!output->has_agreed && is_varied(output->print)) found.take_in(output->position);
    meeting != nullptr ? agree(allocation, output, meeting) : judge(allocation, output);
  };
  OutputPointer expected =
      has_partner ? closer_output(allocation, move, expected_output(allocation, move)) : nullptr;
  std::optional<Meeting> meeting;
  std::set<const Output*> tried = {expected.get()};
  bool is_on_its_way = may_be_unfinished(allocation, move);
  if (expected && expected->print.ordered == bench_.b.arrays()[allocation].print.ordered) {
    take(expected, nullptr);
  } else if (meeting = expected ? meet(allocation, *expected) : std::nullopt;
             meeting && is_step_forward(allocation, meeting, *expected) &&
             !(meeting->gap.excused > 0 && is_on_its_way)) {
    // Small elements that A writes next would pass for what it has there now, and be put back.
    const OutputPointer end = meeting->gap.excused > 0 ? end_of_row(expected) : expected;
    std::optional<Meeting> later = end != expected ? meet(allocation, *end) : std::nullopt;
    const bool is_closer = later && later->agrees() && later->gap.excused < meeting->gap.excused;
    is_closer ? take(end, &*later) : take(expected, &*meeting);
  } else {
    if (const OutputPointer next =
            meeting && meeting->agrees() && expected->is_done
                ? next_output(allocation, bench_.alignment.next_mark(bench_.alignment.next()))
                : nullptr) {
      expected = next;
      is_on_its_way = true;
    }
    meeting.reset();
    // Once a mistake has spread, each search is in vain.
    constexpr std::int64_t surely_lost = 16;
    const bool may_be_found = own.misses < surely_lost || is_worth_trying(own.misses);
    OutputPointer other =
        may_be_found ? find_agreeing(allocation, near_outputs(array), tried) : nullptr;
    std::int64_t& failures = failures_[{move.kernel, array}];
    if (!other && may_be_found && is_worth_trying(failures)) {
      bench_.alignment.next_mark(move.aim.exists() ? move.aim.last + 1 : bench_.alignment.next(),
                                 marks_ahead);
      other = find_agreeing(allocation, near_outputs(array), tried);
    }
    failures = other ? 0 : failures + 1;
    if (other) take(other, nullptr);
  }

  const bool is_whole =
      own.agrees && 2 * (expected ? expected->bytes : 0) > bench_.b.arrays()[allocation].bytes;
  for (const OutputPointer& output :
       is_whole ? std::vector<OutputPointer>() : strangers(allocation, move)) {
    const std::size_t bytes = bench_.b.arrays()[allocation].bytes;
    const bool is_part = 2 * output->bytes <= bytes;
    // That a part of it is like another array says nothing, if A has one for all of it.
    if (is_part ? expected && expected->bytes == bytes : own.agrees) continue;
    const std::optional<Meeting> first_meeting = meet(allocation, *output);
    if (first_meeting && first_meeting->agrees() && first_meeting->far_off.empty())
      take(output, &*first_meeting);
  }
  if (own.agrees && is_launch) last_agreed_steps_[move.kernel] = move.step;
  if (own.agrees) return found;

  bench_.lapses.stray(allocation, own.far_off.size());
  if (expected && is_on_its_way) {
    const OutputPointer next = expected->is_done ? next_output(allocation, none) : nullptr;
    expected = end_of_row(next ? next : expected);
  } else if (expected && own.awaited && own.awaited != expected) {
    const auto far_off = [&](Output& output) {
      const std::optional<Meeting> met = meet(allocation, output);
      return met ? met->far_off.size() : SIZE_MAX;
    };
    if (far_off(*own.awaited) < far_off(*expected)) expected = own.awaited;
  }
  if (!expected) {
    own.authors.clear();
    if (is_launch && last_fed_step_ != move.step &&
        !bench_.plan.kernels[1][move.kernel].is_kokkos_own) {
      if (last_fed_step_ != none) feeders_.clear();
      last_fed_step_ = none;
      add_move(feeders_, move);
    }
  } else if (is_on_its_way && !expected->is_done) {
    // A snap now could give small elements their final values, which B would then add to again.
    expected->is_taken = true;
    own.awaited = expected;
    awaiting_.insert(allocation);
  } else {
    judge(allocation, expected);
  }
  return found;
}

/// B's array that should hold it, or `none` if that is not clear.
Index Follower::allocation_for(const Output& output) {
  const std::set<Index>& partners = bench_.plan.arrays[0][output.array].partners;
  const std::vector<LiveArray>& all = bench_.b.arrays();
  std::vector<Index> fitting;
  Index met = none;
  for (const Index allocation : bench_.b.live()) {
    if (partners.count(planned(allocation)) == 0) continue;
    if (all[allocation].print.ordered == output.print.ordered) return allocation;
    const Index counterpart = arrays_[allocation].counterpart;
    if (counterpart == output.allocation) met = allocation;
    if (counterpart == none) fitting.push_back(allocation);
  }
  return met != none ? met : fitting.size() == 1 ? fitting[0] : none;
}

void Follower::judge_unanswered(const OutputPointer& output) {
  const Index allocation = allocation_for(*output);
  if (allocation == none) return;
  const Followed& own = arrays_[allocation];
  // B is past it already.
  for (const OutputPointer& later : bench_.leader.outputs_of(output->array)) {
    if (later->position > output->position && later->allocation == output->allocation &&
        later->is_taken)
      return;
  }
  if (own.awaited && own.awaited->position > output->position) return;
  in_window_ = none;
  judge(allocation, output);
}

void Follower::settle_before(Index position) {
  Leader& leader = bench_.leader;
  in_window_ = none;
  for (const Index allocation : std::set<Index>(awaiting_)) {
    const OutputPointer awaited = arrays_[allocation].awaited;
    if (awaited->position < position && bench_.b.arrays()[allocation].is_live)
      judge(allocation, awaited);
  }
  std::map<Index, OutputPointer> due;
  for (settled_ = std::max(settled_, leader.begin()); settled_ < std::min(position, leader.end());
       ++settled_) {
    for (const OutputPointer& output : leader[settled_].outputs) {
      if (!bench_.plan.kernels[0][leader[settled_].kernel].is_put_off ||
          !leader[settled_].claimers.empty())
        due[output->allocation] = output;
    }
  }
  for (const auto& [allocation, output] : due) {
    if (!output->is_taken) judge_unanswered(output);
  }
}

void Follower::settle(Index allocation, bool is_released) {
  const Index end = bench_.alignment.next_mark(bench_.alignment.next());
  in_window_ = none;
  if (const OutputPointer awaited = arrays_[allocation].awaited) judge(allocation, awaited);
  OutputPointer last;
  for (const OutputPointer& output : near_outputs(planned(allocation))) {
    const bool is_due = output->position < bench_.alignment.next() ||
                        (is_released && output->position < end && is_varied(output->print));
    if (is_due && (!last || output->position > last->position)) last = output;
  }
  if (!last || last->is_taken || allocation_for(*last) != allocation) return;
  const std::size_t before = bench_.seen.differences.size();
  judge_unanswered(last);
  if (bench_.seen.differences.size() > before && last->position >= bench_.leader.begin()) {
    bench_.plan.due_early.insert({bench_.leader[last->position].kernel, last->array});
  }
}

void Follower::settle_early() {
  if (bench_.plan.due_early.empty() ||
      !(bench_.repairs.everywhere || !bench_.repairs.sites.empty()))
    return;
  const Index end = bench_.alignment.next_mark(bench_.alignment.next());
  for (Index position = std::max(bench_.alignment.next(), bench_.leader.begin()); position < end;
       ++position) {
    const Event& event = bench_.leader[position];
    for (const OutputPointer& output : event.outputs) {
      if (!output->is_taken && bench_.plan.due_early.count({event.kernel, output->array}) > 0)
        judge_unanswered(output);
    }
  }
}

}  // namespace parity::programs
