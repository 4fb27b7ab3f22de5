// The alignment says which of A's outputs a write should equal, but the values have the last word:
// a write that agrees with any output nearby has found its place.
#include "programs/lockstep/follower.hpp"

#include <utility>

namespace parity::programs {
namespace {

void add_move(std::vector<Move>& moves, const Move& move) {
  const auto is_same_kernel = [&](const Move& other) { return other.kernel == move.kernel; };
  if (std::none_of(moves.begin(), moves.end(), is_same_kernel)) moves.push_back(move);
}

}  // namespace

// A kernel that leaves one array half done does so with the others that it is given in turn.
bool Follower::may_be_unfinished(Index allocation, const Move& move) {
  const std::set<Index>& unfinished = bench_.plan.kernels[1][move.kernel].unfinished;
  const std::vector<Plan::Array>& all = bench_.plan.arrays[1];
  return std::any_of(unfinished.begin(), unfinished.end(), [&](Index array) {
    return array == planned(allocation) ||
           (bench_.b.changed().size() == 1 && all[array].bytes == all[planned(allocation)].bytes);
  });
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

void Follower::add_author(Index allocation, const Move& move) {
  Followed& own = arrays_[allocation];
  if (!bench_.plan.arrays[1][planned(allocation)].partners.empty() &&
      bench_.plan.kernels[1][move.kernel].is_launch()) {
    if (last_fed_step_ != move.step && last_fed_step_ != none) feeders_.clear();
    for (const Move& feeder : feeders_) add_move(own.authors, feeder);
    last_fed_step_ = move.step;
  }
  if (bench_.plan.kernels[1][move.kernel].action == Action::copy) inherit_authors(allocation);
  add_move(own.authors, move);
  std::iter_swap(std::find_if(own.authors.begin(), own.authors.end(),
                              [&](const Move& one) { return one.kernel == move.kernel; }),
                 own.authors.end() - 1);
}

Stretch Follower::follow(Index allocation, const Move& move) {
  in_window_ = none;
  Followed& own = arrays_[allocation];
  const Index array = planned(allocation);
  const bool is_launch = bench_.plan.kernels[1][move.kernel].is_launch();
  if (is_launch && std::exchange(own.writer, move).kernel != move.kernel &&
      !bench_.plan.kernels[1][move.kernel].is_kokkos_own) {
    bench_.seen.writers[bench_.plan.arrays[1][array].name].insert(
        bench_.kernel_name(1, move.kernel));
  }
  own.agrees = false;
  const bool has_partner = !bench_.plan.arrays[1][array].partners.empty();
  add_author(allocation, move);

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
    take(furthest_agreeing(allocation, expected, *meeting), &*meeting);
  } else {
    if (const OutputPointer next =
            meeting && meeting->agrees() && expected->is_done
                ? next_output(allocation, bench_.alignment.next_mark(bench_.alignment.next()))
                : nullptr) {
      expected = next;
      is_on_its_way = true;
    }
    meeting.reset();
    if (const OutputPointer there = find_elsewhere(allocation, move, tried)) {
      if (there->print.ordered != bench_.b.arrays()[allocation].print.ordered)
        meeting = meet(allocation, *there);
      meeting && meeting->agrees() ? take(furthest_agreeing(allocation, there, *meeting), &*meeting)
                                   : take(there, nullptr);
    }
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
  OutputPointer other = is_launch ? nearly_agreeing(allocation, expected) : nullptr;
  if (!other && bench_.repairs.distrusts_plan && !(expected && move.aim.holds(expected->position)))
    other = output_by_kernel(allocation, move);
  if (other) {
    bench_.plan.pair_arrays({other->array, array});
    add_author(allocation, move);
    expected = other;
  }
  if (expected) expected = goal_of(allocation, expected, is_on_its_way);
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
  if (bench_.plan.due_early.empty() || !bench_.repairs.cover_any()) return;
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
