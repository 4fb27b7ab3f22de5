#include "programs/lockstep/referee.hpp"

#include "programs/lockstep/follower.hpp"
#include "programs/lockstep/handed_values.hpp"

namespace parity::programs {
namespace {

class Referee {
 public:
  Referee(Bench& bench, Doors& doors, const Onlooker& onlooker)
      : bench_(bench),
        doors_(doors),
        onlooker_(onlooker),
        follower_(bench),
        handed_(bench, follower_) {}

  void run() {
    constexpr double most_steps_for_each = 4;
    constexpr double few_steps = 1000;
    Link& b = bench_.b;
    while (await_pause(doors_.programs[1], b, [this] { let_others_on(); })) {
      stalls_ = 0;
      if (b.step() != none &&
          b.step() > most_steps_for_each * std::min(bench_.plan.steps, parted_at_) + few_steps) {
        bench_.seen.has_derailed = true;
        return;
      }
      if (!bench_.seen.steps_apart && !has_let_go()) take_pause();
      b.go_on();
    }
    finish_a();
    bench_.seen.has_used_counts = bench_.seen.has_used_counts || bench_.alignment.has_used_counts();
    bench_.seen.has_met_shift = bench_.seen.has_met_shift || follower_.has_met_shift();
    if (std::optional<Site>& apart = bench_.seen.steps_apart; apart && apart->values.empty()) {
      const Index own = live_kernels_.try_emplace(parted_[1], none).first->second;
      apart->values = {static_cast<double>(bench_.leader.launches_of(parted_[0])),
                       static_cast<double>(b.launches_of(own))};
    }
  }

 private:
  /// Another rank's A may be waiting for a message from this one's, and this one's B for that
  /// rank's.
  void let_others_on() {
    constexpr int stalls_before_crowding = 500;
    const bool is_awaited = doors_.programs[0].waiters > 0 || doors_.twin.waiters > 0;
    if (!is_awaited || !(bench_.leader.has_room() || ++stalls_ > stalls_before_crowding)) return;
    if (!bench_.leader.has_room()) bench_.leader.drop_before(bench_.leader.begin() + 1);
    bench_.leader.advance();
  }

  /// Once a mistake has spread, every array differs, and comparing them all is slow.
  bool has_let_go() {
    constexpr std::uint64_t most_bytes = 1 << 29;
    if (bytes_in_vain_ < most_bytes) return false;
    bench_.leader.stop_reading();
    return true;
  }

  void take_pause() {
    Link& b = bench_.b;
    const Moment moment = b.pause().moment;
    if (moment == Moment::after_step) {
      if (onlooker_) onlooker_(1, bench_.process, b, bench_.plan);
      return end_step();
    }
    const bool counts_next = moment == Moment::before_step && b.kernels()[b.kernel()].is_launch();
    const Move by_host{
        bench_.plan.kernel_for(1, {}), b.step(), b.launches() - (counts_next ? 1 : 0), {}};
    for (const Index allocation : b.changed()) follower_.follow(allocation, by_host);
    if (moment == Moment::before_step) {
      begin_step(by_host.launch);
      if (onlooker_) onlooker_(1, bench_.process, b, bench_.plan);
      return;
    }
    const Index allocation = b.pause().array;
    if (allocation != none) follower_.settle(allocation, moment == Moment::before_release);
    if (moment == Moment::handover) hand_over(allocation);
  }

  void begin_step(Index launch) {
    Link& b = bench_.b;
    Leader& leader = bench_.leader;
    const Index kernel = bench_.plan.kernel_for(1, b.kernels()[b.kernel()]);
    live_kernels_[kernel] = b.kernel();
    move_ = {kernel, b.step(), launch, bench_.alignment.aim(kernel)};
    const std::set<Index>& partners = bench_.plan.kernels[1][kernel].partners;
    if (move_.aim.exists()) {
      follower_.settle_before(move_.aim.first);
    } else if (!partners.empty() && unaimed_.insert(kernel).second && leader.has_ended() &&
               bench_.alignment.next_mark(bench_.alignment.next()) == leader.end() &&
               !bench_.plan.kernels[1][kernel].is_in_pieces) {
      note_steps_apart(Misstep::extra_steps, {*partners.begin(), kernel}, {-1, launch});
    }
    leader.drop_before(leader.has_room() ? bench_.alignment.earliest()
                                         : std::min(move_.aim.first, bench_.alignment.next() - 1));
  }

  void end_step() {
    Stretch agreed;
    for (const Index allocation : bench_.b.changed()) {
      const Stretch found = follower_.follow(allocation, move_);
      if (found.exists()) {
        agreed.take_in(found.first);
        agreed.take_in(found.last);
      }
      if (bench_.is_settled && !follower_.is_exact(allocation))
        bytes_in_vain_ += bench_.b.arrays()[allocation].bytes;
    }
    if (bench_.plan.kernels[1][move_.kernel].is_launch()) {
      const bool is_corrected =
          agreed.exists() && agreed.first >= bench_.alignment.earliest() && correct_aim(agreed);
      bench_.alignment.claim(move_.aim, move_.kernel, move_.launch, is_corrected);
      for (const Index allocation : bench_.b.changed())
        follower_.writer_of(allocation).aim = move_.aim;
      last_launch_ = move_;
    }
    follower_.settle_early();
  }

  bool correct_aim(const Stretch& agreed) {
    const Event& last = bench_.leader[agreed.last];
    if (move_.aim.holds(agreed.last) || !last.is_launch) return false;
    bench_.plan.add_late_pair({last.kernel, move_.kernel});
    move_.aim = {move_.aim.holds(agreed.first) ? move_.aim.first : agreed.first, agreed.last};
    return true;
  }

  void hand_over(Index allocation) {
    Link& b = bench_.b;
    if (allocation != none) bench_.lapses.leak(allocation);
    // The copy was made before its array was settled.
    const bool is_shared = allocation != none && follower_.agrees(allocation);
    if (is_shared && b.handover().size() == b.arrays()[allocation].bytes &&
        follower_.has_just_changed(allocation)) {
      b.handover().assign(b.read(allocation), b.handover().size());
      b.write_back_handover();
    }
    const Move& author = allocation != none ? follower_.writer_of(allocation) : last_launch_;
    if (author.kernel == none || (is_shared && b.handover().size() > 8 * most_numbers)) return;
    handed_.follow(author.aim.exists() || !last_aimed(author) ? author : *last_aimed(author),
                   allocation != none ? follower_.planned(allocation) : none);
  }

  /// The aimed launch whose reduction a helper finishes.
  std::optional<Move> last_aimed(const Move& author) const {
    const Index position = bench_.alignment.next() - 1;
    if (position == none || position < bench_.leader.begin() ||
        bench_.leader[position].claimers.empty())
      return std::nullopt;
    const Event& event = bench_.leader[position];
    const auto reduces = [&](Index kernel) { return bench_.plan.kernels[1][kernel].reduces; };
    const auto is_shared = [&](const OutputPointer& output) {
      return !bench_.plan.arrays[0][output->array].partners.empty();
    };
    const bool leaves_parts = !reduces(event.claimers.back()) && !event.outputs.empty() &&
                              std::none_of(event.outputs.begin(), event.outputs.end(), is_shared);
    if (reduces(author.kernel) && !leaves_parts) return std::nullopt;
    const bool has_nothing_to_finish =
        !reduces(event.claimers.back()) && !bench_.plan.kernels[0][event.kernel].reduces &&
        !event.outputs.empty() &&
        std::all_of(event.outputs.begin(), event.outputs.end(), is_shared);
    if (has_nothing_to_finish) return std::nullopt;
    constexpr Index most_helpers = 8;
    if (author.launch < event.claiming_launch ||
        author.launch > event.claiming_launch + most_helpers)
      return std::nullopt;
    return Move{event.claimers.back(), author.step, event.claiming_launch, {position, position}};
  }

  void note_steps_apart(Misstep misstep, const Both<Index>& kernels,
                        const Both<std::int64_t>& launch) {
    if (bench_.seen.steps_apart) return;
    Site& site = bench_.seen.steps_apart.emplace();
    site.misstep = misstep;
    site.kernel = {bench_.kernel_name(0, kernels[0]), bench_.kernel_name(1, kernels[1])};
    site.launch = launch;
    site.rank = static_cast<int>(bench_.rank);
    parted_ = kernels;
    parted_at_ = bench_.b.step();
  }

  void finish_a() {
    Leader& leader = bench_.leader;
    leader.stop_reading();
    const Index mark = bench_.alignment.next_mark(bench_.alignment.next());
    if (mark < leader.end() && !has_let_go()) {
      const Index kernel = leader[mark].kernel;
      note_steps_apart(Misstep::missing_steps,
                       {kernel, *bench_.plan.kernels[0][kernel].partners.begin()},
                       {leader[mark].launch, -1});
    }
    while (leader.advance()) leader.drop_before(leader.end());
  }

  Bench& bench_;
  Doors& doors_;
  const Onlooker& onlooker_;
  Follower follower_;
  HandedValues handed_;
  Move move_;
  Move last_launch_;
  /// B's kernels that have run with nothing of A's to match, as a second sweep does in every step.
  std::set<Index> unaimed_;
  Both<Index> parted_{};
  double parted_at_ = HUGE_VAL;  ///< B's step
  std::map<Index, Index> live_kernels_;
  std::uint64_t bytes_in_vain_ = 0;  ///< that have differed since the run was settled
  int stalls_ = 0;
};

void let_go(Door& door, Link& link) {
  while (await_pause(door, link)) link.go_on();
}

}  // namespace

Observations referee(Doors& doors, Index rank, std::vector<Plan>& plans, const Repairs& repairs,
                     Leader::Settings settings) {
  Observations all;
  for (Index process = 0; !all.has_derailed; ++process) {
    Leader::Process a{&doors.programs[0], await_process(doors.programs[0], rank)};
    Leader::Process twin{&doors.twin, a.link ? await_process(doors.twin, rank) : nullptr};
    const std::unique_ptr<Link> b = await_process(doors.programs[1], rank);
    if (!a.link && !b) break;
    if (!a.link || !b) {
      let_go(doors.programs[b ? 1 : 0], b ? *b : *a.link);
      continue;
    }
    if (process >= plans.size()) plans.emplace_back();
    Observations seen;
    settings.process = process;
    Plan plan = plans[process];
    Leader leader(std::move(a), std::move(twin), plan, settings);
    Alignment alignment(leader, plan, repairs.doubts_counts);
    Bench bench{plan, leader, alignment, *b, repairs, rank, process, seen};
    try {
      Referee(bench, doors, settings.onlooker).run();
    } catch (const LinkBroken&) {
      seen.has_derailed = true;
    }
    plans[process].learn_from(plan);
    all.add(seen);
  }
  return all;
}

}  // namespace parity::programs
