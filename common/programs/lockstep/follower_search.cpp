// Which of A's outputs the follower holds an array against.
#include "programs/lockstep/follower.hpp"
#include "programs/trace/lifetimes.hpp"

namespace parity::programs {
namespace {

constexpr double much_closer = 4;

}  // namespace

double Follower::distance_from(Index allocation, const Output& output) {
  const Element own = bench_.plan.arrays[0][output.array].element;
  const LiveArray& live = bench_.b.arrays()[allocation];
  const Element other =
      bench_.plan.mixes_precisions ? bench_.plan.arrays[1][planned(allocation)].element : own;
  return unplaced_distance(state_of(output.print, own), state_of(live.print, other));
}

double Follower::placed_distance_from(Index allocation, const Output& output) {
  const Element element = bench_.plan.arrays[0][output.array].element;
  const trace::Fingerprint& print = bench_.b.arrays()[allocation].print;
  return element == Element::integer
             ? 1
             : placed_distance(state_of(output.print, element), state_of(print, element));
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
    return placed_distance_from(allocation, output);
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

// A small mistake leaves a write far closer to the output that it is meant for than to any other.
// That may be of an array which the plan could pair with none, once the mistake had spread.
OutputPointer Follower::nearly_agreeing(Index allocation, const OutputPointer& expected) {
  const double far_closer = bench_.repairs.distrusts_plan ? 4 : 256;
  const LiveArray& live = bench_.b.arrays()[allocation];
  const std::set<Index>& partners = bench_.plan.arrays[1][planned(allocation)].partners;
  double least = std::min(expected ? placed_distance_from(allocation, *expected) : 1, 1.0);
  OutputPointer best;
  for (Index position = bench_.alignment.earliest();
       position < bench_.leader.end() && is_varied(live.print); ++position) {
    for (const OutputPointer& output : bench_.leader[position].outputs) {
      const bool are_orphans = partners.empty() && output->bytes == live.bytes &&
                               bench_.plan.arrays[0][output->array].partners.empty();
      if (output->is_done || !(are_orphans || partners.count(output->array) > 0)) continue;
      const double distance = placed_distance_from(allocation, *output);
      if (far_closer * distance < least) std::tie(best, least) = std::pair(output, distance);
    }
  }
  return best;
}

// An array that is very wrong from its first write on has no values to be paired by.
OutputPointer Follower::output_by_kernel(Index allocation, const Move& move) {
  const std::vector<Index>& changed = bench_.b.changed();
  OutputPointer best;
  for (Index position = move.aim.first; move.aim.holds(position); ++position) {
    for (const OutputPointer& output : bench_.leader[position].outputs) {
      const auto is_partner = [&](Index other) {
        return bench_.plan.arrays[0][output->array].partners.count(planned(other)) > 0;
      };
      if (output->is_taken || output->bytes != bench_.b.arrays()[allocation].bytes ||
          std::any_of(changed.begin(), changed.end(), is_partner))
        continue;
      if (!best || distance_from(allocation, *output) < distance_from(allocation, *best))
        best = output;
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

// Kernels that write one array in turn, as for the sides of a halo, may come in another order.
OutputPointer Follower::end_of_row(const OutputPointer& start) {
  OutputPointer last = start;
  std::set<Index> kernels;
  if (start->position >= bench_.leader.begin())
    kernels.insert(bench_.leader[start->position].kernel);
  for (Index position = std::max(start->position + 1, bench_.leader.begin());
       bench_.leader.reach(position); ++position) {
    const Event& event = bench_.leader[position];
    if (!event.is_launch || event.outputs.size() > 1 || !kernels.insert(event.kernel).second) break;
    if (event.outputs.empty()) continue;
    if (event.outputs[0]->allocation != start->allocation) break;
    last = event.outputs[0];
  }
  return last;
}

// Small elements that A writes next would pass for what it has there now, and be put back.
OutputPointer Follower::furthest_agreeing(Index allocation, const OutputPointer& output,
                                          Meeting& meeting) {
  OutputPointer end = meeting.gap.excused > 0 ? end_of_row(output) : output;
  std::optional<Meeting> later = end != output ? meet(allocation, *end) : std::nullopt;
  if (!later || !later->agrees() || later->gap.excused >= meeting.gap.excused) return output;
  meeting = std::move(*later);
  return end;
}

OutputPointer Follower::find_elsewhere(Index allocation, const Move& move,
                                       std::set<const Output*>& tried) {
  constexpr int marks_ahead = 8;
  constexpr std::int64_t surely_lost = 16;
  // Once a mistake has spread, each search is in vain.
  const std::int64_t misses = arrays_[allocation].misses;
  if (misses >= surely_lost && !is_worth_trying(misses)) return nullptr;
  const Index array = planned(allocation);
  OutputPointer other = find_agreeing(allocation, near_outputs(array), tried);
  std::int64_t& failures = failures_[{move.kernel, array}];
  if (!other && is_worth_trying(failures)) {
    bench_.alignment.next_mark(move.aim.exists() ? move.aim.last + 1 : bench_.alignment.next(),
                               marks_ahead);
    other = find_agreeing(allocation, near_outputs(array), tried);
  }
  failures = other ? 0 : failures + 1;
  return other;
}

/// The output that it is to be judged by, now that it has agreed with none.
OutputPointer Follower::goal_of(Index allocation, const OutputPointer& expected,
                                bool is_on_its_way) {
  if (is_on_its_way) {
    // A write is likelier to finish the output that B has just missed than to begin one that comes
    // after other kernels.
    const Index last = arrays_[allocation].miss.output == expected
                           ? bench_.alignment.next_mark(bench_.alignment.next())
                           : none;
    const OutputPointer next = expected->is_done ? next_output(allocation, last) : nullptr;
    if (!next && arrays_[allocation].miss.output == expected) return expected;
    return end_of_row(next ? next : expected);
  }
  const auto far_off = [&](Output& output) {
    const std::optional<Meeting> meeting = meet(allocation, output);
    return meeting ? meeting->far_off.size() : SIZE_MAX;
  };
  const OutputPointer awaited = arrays_[allocation].awaited;
  return awaited && awaited != expected && far_off(*awaited) < far_off(*expected) ? awaited
                                                                                  : expected;
}

}  // namespace parity::programs
