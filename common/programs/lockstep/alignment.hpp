// Follows B's launches through A's events. A mark is a launch of A's whose kernel has a partner.
#pragma once

#include "programs/lockstep/leader.hpp"

namespace parity::programs {

/// Positions of A's events, from the first to the last.
struct Stretch {
  Index first = none;
  Index last = none;

  void take_in(Index position) {
    last = exists() ? std::max(last, position) : position;
    first = std::min(first, position);
  }
  bool exists() const { return first != none; }
  bool holds(Index position) const { return exists() && position >= first && position <= last; }
};

class Alignment {
 public:
  /// How far back B may still do what it has passed over.
  static constexpr Index slack = 48;

  /// Where B passes over a mark, either that was left out or B's launch is one too many. The plan's
  /// counts decide, and `doubts_counts` turns their answer round.
  Alignment(Leader& leader, Plan& plan, bool doubts_counts)
      : leader_(leader), plan_(plan), doubts_counts_(doubts_counts) {}

  /// The events whose work B's kernel is about to do, if the plan tells.
  Stretch aim(Index kernel);
  /// B's launch has done the work of those events. Only values can show that B is less far than it
  /// seemed.
  void claim(const Stretch& events, Index kernel, Index launch, bool is_shown);

  /// Just after the last event that was claimed.
  Index next() const { return next_; }
  Index earliest() const { return std::max(leader_.begin(), next_ - std::min(next_, slack)); }
  /// The position of the `count`th unclaimed mark from `position` on, or else the end of what A can
  /// show.
  Index next_mark(Index position, int count = 1);
  bool has_used_counts() const { return has_used_counts_; }

 private:
  bool is_open_mark(Index position);
  bool are_partners(Index position, Index kernel);
  double surplus_of(Index own_kernel, Index kernel) const;
  Index unfinished_event(Index kernel);
  bool is_one_too_many(Index kernel, Index passed);
  Stretch extend(Index first, Index kernel);

  Leader& leader_;
  Plan& plan_;
  bool doubts_counts_;
  bool has_used_counts_ = false;
  Index next_ = 0;
};

}  // namespace parity::programs
