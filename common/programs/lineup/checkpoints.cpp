#include "programs/lineup/checkpoints.hpp"

#include <unordered_map>

namespace parity::programs {
namespace {

constexpr Index most_writes_ahead = 6;
constexpr Index most_steps_ahead = 256;

class CheckpointFinder {
 public:
  explicit CheckpointFinder(const Lineup& lineup)
      : lineup_(lineup), progress_(lineup.pairs.size()) {
    for (const int side : both_sides) {
      matched_[side].resize(lineup.trace(side).steps.size());
      has_namesake_[side].resize(matched_[side].size());
      for (const Match& match : lineup.matches) {
        matched_[side][match[side]] = true;
        has_namesake_[side][match[side]] = are_namesakes(match);
      }
    }
  }

  std::vector<Checkpoint> find() {
    found_.reserve(std::max(lineup_.trace(0).writes.size(), lineup_.trace(1).writes.size()));
    for (const Match& match : lineup_.matches) {
      advance(match, {none, none});
      advance({match[0] + 1, match[1] + 1}, match);
    }
    if (lineup_.trace(0).finished && lineup_.trace(1).finished) {
      advance({static_cast<Index>(matched_[0].size()), static_cast<Index>(matched_[1].size())},
              {none, none});
    }
    return std::move(found_);
  }

 private:
  struct Progress {
    Both<Index> written{};  ///< by the steps so far
    Both<Index> checked{};  ///< which may be ahead of that
    double distance = 0;    ///< at the last checkpoint
    bool due = false;
  };

  /// How the same two kernels' writes to a pair turned out before.
  enum class Past { unknown, agreed, passed_through };

  Index step_of(int side, Index pair, Index writes) const {
    return lineup_.trace(side).writes[lineup_.series(side, pair).writes[writes - 1]].step;
  }

  double distance_after(Index pair, const Both<Index>& writes) const {
    return unplaced_distance(lineup_.state(0, pair, writes[0]), lineup_.state(1, pair, writes[1]));
  }

  /// Takes both sides up to `end`, and checks each pair that was written on the way.
  void advance(const Both<Index>& end, const Match& match) {
    for (const int side : both_sides) {
      for (; next_[side] < end[side]; ++next_[side]) {
        const trace::Step& step = lineup_.trace(side).steps[next_[side]];
        for (Index write = step.first_write; write < step.end_write; ++write) note(side, write);
      }
    }
    for (const Index pair : due_) check(pair, match);
    due_.clear();
  }

  void note(int side, Index write) {
    const Index pair = lineup_.sides[side].pair_written(write);
    if (pair == none) return;
    Progress& progress = progress_[pair];
    const std::vector<Index>& writes = lineup_.series(side, pair).writes;
    if (progress.written[side] == writes.size() || writes[progress.written[side]] != write) return;
    if (++progress.written[side] <= progress.checked[side] || progress.due) return;
    progress.due = true;
    due_.push_back(pair);
  }

  /// The furthest write to look ahead to. With `alone`, no other pair may be written first, so
  /// that nothing can have used the states on the way.
  Index horizon(int side, Index pair, Index writes, bool alone) const {
    const Trace& trace = lineup_.trace(side);
    const std::vector<Index>& all = lineup_.series(side, pair).writes;
    Index step = next_[side];
    Index last = writes;
    for (; last < all.size() && last < writes + most_writes_ahead; ++last) {
      const Index next = trace.writes[all[last]].step;
      if (next >= next_[side] + most_steps_ahead) break;
      for (; alone && step <= next; ++step) {
        for (Index write = trace.steps[step].first_write; write < trace.steps[step].end_write;
             ++write) {
          const Index written = lineup_.sides[side].pair_written(write);
          if (written != none && written != pair) return last;
        }
      }
    }
    return last;
  }

  /// How many of the next writes come before the same kernel writes the pair again.
  Index writes_before_repeat(int side, Index pair, Index writes, Index most) const {
    const auto author = [&](Index number) {
      return &lineup_.trace(side).kernel_of(step_of(side, pair, number));
    };
    Index count = 0;
    while (count < most && author(writes + count + 1) != author(writes)) ++count;
    return count;
  }

  /// How many of the next writes may be the rest of a kernel's work. One that the other side has
  /// under the same name is not.
  Index writes_to_finish(int side, Index pair, Index writes, Index most) const {
    Index count = 0;
    while (count < most && !has_namesake_[side][step_of(side, pair, writes + count + 1)]) ++count;
    return count;
  }

  /// The nearest later states that agree far better, if there are any.
  std::optional<Both<Index>> look_ahead(Index pair, const Both<Index>& now, bool regular,
                                        Past past) const {
    constexpr double better = 30;
    Both<Index> far{};
    Both<Index> alone{};
    for (const int side : both_sides) {
      far[side] = horizon(side, pair, now[side], false) - now[side];
      alone[side] = horizon(side, pair, now[side], true) - now[side];
      // Between known twins, a wrong state that was used is not undone by the next time step.
      if (regular && past == Past::agreed) {
        far[side] = std::max(alone[side], writes_before_repeat(side, pair, now[side], far[side]));
      }
      if (now[side] > progress_[pair].checked[side] &&
          has_namesake_[side][step_of(side, pair, now[side])]) {
        far[side] = std::max(alone[side], writes_to_finish(side, pair, now[side], far[side]));
      }
    }
    std::optional<Both<Index>> best;
    double to_beat = distance_after(pair, now) / better;
    for (Index ahead = 1; ahead <= far[0] + far[1] && to_beat > enough(pair) / better; ++ahead) {
      for (Index i = ahead - std::min(ahead, far[1]); i <= std::min(ahead, far[0]); ++i) {
        const Index j = ahead - i;
        if (regular && i > 0 && j > 0 && (i > alone[0] || j > alone[1])) continue;
        const Both<Index> later = {now[0] + i, now[1] + j};
        const double distance = distance_after(pair, later);
        if (distance >= to_beat) continue;
        best = later;
        to_beat = distance / better;
      }
    }
    return best;
  }

  /// A distance that needs no better explanation.
  double enough(Index pair) const {
    return std::max(4 * progress_[pair].distance, 8 * epsilon_of(lineup_.pairs[pair].element));
  }

  /// Takes in the writes that belong with a disagreement whose authors are not known to be twins.
  Both<Index> widen(Index pair, Both<Index> to, bool whole_run) const {
    const Both<Index>& from = progress_[pair].checked;
    for (const int side : both_sides) {
      const Index far = horizon(side, pair, to[side], false);
      const Index alone = horizon(side, pair, to[side], true);
      const auto next_is_unmatched = [&] {
        return !matched_[side][step_of(side, pair, to[side] + 1)];
      };
      if (to[side] == from[side] && to[side] < far && next_is_unmatched()) ++to[side];
      while (to[side] < alone && (whole_run || next_is_unmatched())) ++to[side];
    }
    return to;
  }

  Checkpoint checkpoint(Index pair, const Both<Index>& to, const Match& match) const {
    Checkpoint at{pair, progress_[pair].checked, to, match};
    for (const int side : both_sides) {
      if (to[side] > at.from[side]) at.step[side] = step_of(side, pair, to[side]);
    }
    return at;
  }

  bool are_namesakes(const Match& match) const {
    const auto stem = [&](int side) -> const std::string& {
      return lineup_.sides[side].stems[lineup_.trace(side).steps[match[side]].kernel];
    };
    return stem(0) == stem(1);
  }

  void check(Index pair, const Match& match) {
    Progress& progress = progress_[pair];
    progress.due = false;
    Both<Index> to{};
    for (const int side : both_sides)
      to[side] = std::max(progress.written[side], progress.checked[side]);
    const bool matched = match[0] != none;
    const bool regular = matched && to[0] > progress.checked[0] && to[1] > progress.checked[1];
    Past& past = past_[lineup_.site_of(checkpoint(pair, to, match))];

    if (distance_after(pair, to) <= enough(pair)) {
      if (past == Past::unknown && regular) past = Past::agreed;
    } else if (const auto later = look_ahead(pair, to, regular, past)) {
      past = Past::passed_through;
      to = *later;
    } else if (past == Past::passed_through || !matched) {
      to = widen(pair, to, true);
    } else if (!regular || (past == Past::unknown && !are_namesakes(match))) {
      to = widen(pair, to, false);
    }
    found_.push_back(checkpoint(pair, to, match));
    progress.checked = to;
    progress.distance = distance_after(pair, to);
  }

  const Lineup& lineup_;
  Both<std::vector<bool>> matched_;
  Both<std::vector<bool>> has_namesake_;
  Both<Index> next_{};
  std::vector<Progress> progress_;
  std::vector<Index> due_;
  std::unordered_map<std::uint64_t, Past> past_;
  std::vector<Checkpoint> found_;
};

}  // namespace

std::vector<Checkpoint> find_checkpoints(const Lineup& lineup) {
  return CheckpointFinder(lineup).find();
}

}  // namespace parity::programs
