// What the follower does once it holds an array against one of A's outputs.
#include "programs/lockstep/follower.hpp"

namespace parity::programs {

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
    // What B adds to values that it was given too soon counts twice, which is a habit too.
    if (gap.near > 0 && !output->is_done && !plan.arrays[1][planned(allocation)].is_ignored) {
      auto& [habit, shown] = bench_.seen.habits[bench_.kernel_name(1, own.authors.back().kernel)];
      habit.add(gap.habit);
      if (!shown && habit.shows()) shown = describe(allocation, *output, *meeting);
    }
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
  } else if (own.miss.output == output) {
    learn_where_work_ends(allocation, *output);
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

// A repair must come after the last of the writes that make up one of A's. The free runs show that
// badly once a mistake has spread, but here a site's first launch does.
void Follower::learn_where_work_ends(Index allocation, const Output& output) {
  const Followed& own = arrays_[allocation];
  const auto has_spread = [&](const Differences::value_type& entry) {
    const Difference& earlier = entry.second;
    return earlier.lasts_from && !earlier.is_one_sided && !may_be_meant(earlier) &&
           earlier.site.misstep != Misstep::extra_launch &&
           !(own.miss.output && entry.first == own.miss.site);
  };
  const Differences& all = bench_.seen.differences;
  const bool has_inputs_of_a =
      bench_.repairs.everywhere ||
      (bench_.repairs.sites.empty() && std::none_of(all.begin(), all.end(), has_spread));
  if (!has_inputs_of_a || own.authors.empty()) return;
  std::vector<Plan::Kernel>& kernels = bench_.plan.kernels[1];
  const Index last = own.authors.back().kernel;
  const auto missed = all.find(own.miss.site);
  if (own.miss.output.get() == &output && !own.miss.authors.empty() && missed != all.end() &&
      missed->second.where.step[1] == own.miss.authors.back().step && kernels[last].is_launch() &&
      event_for(allocation, output) == output.position) {
    bench_.seen.has_learnt |=
        kernels[own.miss.authors.back().kernel].unfinished.insert(planned(allocation)).second;
  }
}

void Follower::differ(Index allocation, const OutputPointer& output, Meeting& meeting) {
  Followed& own = arrays_[allocation];
  const SiteKey key = key_of(allocation, *output);
  const bool is_gap = own.authors.empty() && misstep_of(allocation, *output) != Misstep::kernel;
  const bool counts =
      !bench_.plan.arrays[1][planned(allocation)].is_ignored && meeting.gap.fresh > 0;
  const auto earlier = bench_.seen.differences.find(key);
  const bool is_new = counts && earlier == bench_.seen.differences.end();
  if (counts) learn_where_work_ends(allocation, *output);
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
    const Difference whole = describe(allocation, *output, meeting);
    earlier->second.site.kernel[1] = whole.site.kernel[1];
    earlier->second.kernels_of_b = whole.kernels_of_b;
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
    for (const Move& author : own.authors) {
      if (bench_.plan.kernels[1][author.kernel].is_launch())
        seen.ever_by.insert(bench_.kernel_name(1, author.kernel));
    }
    seen.fresh += meeting.gap.fresh;
    seen.leaps += meeting.gap.leaps;
    if (seen.reordered_by.empty()) seen.reordered_by = reorderer_of(allocation, *output);
  }
  const bool repairs = counts && bench_.repairs.cover(key) &&
                       (bench_.repairs.fills_gaps || !is_gap) &&
                       (bench_.repairs.mends_tables || !may_be_meant(bench_.seen.differences[key]));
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

}  // namespace parity::programs
