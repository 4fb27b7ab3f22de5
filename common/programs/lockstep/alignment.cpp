#include "programs/lockstep/alignment.hpp"

namespace parity::programs {

bool Alignment::is_open_mark(Index position) {
  const Event& event = leader_[position];
  return event.is_launch && event.claimers.empty() &&
         !plan_.kernels[0][event.kernel].partners.empty();
}

bool Alignment::are_partners(Index position, Index kernel) {
  return position >= leader_.begin() && position < leader_.end() && leader_[position].is_launch &&
         plan_.kernels[1][kernel].partners.count(leader_[position].kernel) > 0;
}

Index Alignment::next_mark(Index position, int count) {
  for (position = std::max(position, leader_.begin()); leader_.reach(position); ++position) {
    if (is_open_mark(position) && --count == 0) break;
  }
  return position;
}

/// B's launches for each of A's, in the planned runs.
double Alignment::surplus_of(Index own_kernel, Index kernel) const {
  return plan_.kernels[1][kernel].launches / std::max(plan_.kernels[0][own_kernel].launches, 1.0);
}

/// The event that the kernel has more to do for, as a part of a split one has; or `none`.
Index Alignment::unfinished_event(Index kernel) {
  constexpr int most_marks_since = 1;
  int marks = 0;
  for (Index position = next_; position-- > earliest() && marks <= most_marks_since;) {
    const Event& event = leader_[position];
    if (event.claimers.empty()) continue;
    if (!are_partners(position, kernel)) {
      ++marks;
      continue;
    }
    const bool is_split =
        plan_.kernels[1][kernel].is_in_pieces || plan_.kernels[0][event.kernel].partners.size() > 1;
    const auto launches =
        static_cast<double>(std::count(event.claimers.begin(), event.claimers.end(), kernel));
    const double due = plan_.kernels[1][kernel].is_in_pieces
                           ? surplus_of(event.kernel, kernel)
                           : std::min(surplus_of(event.kernel, kernel), 1.0);
    return is_split && launches + 0.7 < due ? position : none;
  }
  return none;
}

bool Alignment::is_one_too_many(Index kernel, Index passed) {
  const auto surplus = [&](int side, const Plan::Kernel& one) {
    Both<double> launches{};
    for (const Index other : one.partners)
      launches[1 - side] = std::max(launches[1 - side], plan_.kernels[1 - side][other].launches);
    launches[side] = one.launches;
    return launches[1] / std::max(launches[0], 1.0);
  };
  const double own = surplus(1, plan_.kernels[1][kernel]);
  const double other = surplus(0, plan_.kernels[0][leader_[passed].kernel]);
  if (own <= other) return false;
  has_used_counts_ = true;
  return (own - 1 > 1 - other) != doubts_counts_;
}

/// Takes in the marks that follow, if the kernel fuses them.
Stretch Alignment::extend(Index first, Index kernel) {
  std::map<Index, double> left;
  double all = 0;
  for (const Index own : plan_.kernels[1][kernel].partners) {
    double surplus = 0;
    for (const Index other : plan_.kernels[0][own].partners) surplus += surplus_of(own, other);
    all += left[own] = std::floor(1 / std::max(surplus, 1e-3) + 0.25);
  }
  Stretch events{first, first};
  for (Index position = first; position < leader_.end() && are_partners(position, kernel) &&
                               left[leader_[position].kernel]-- > 0;) {
    events.last = position;
    if (--all <= 0) break;
    position = next_mark(position + 1);
  }
  return events;
}

Stretch Alignment::aim(Index kernel) {
  constexpr int most_passed = 24;
  if (plan_.kernels[1][kernel].partners.empty()) return {};
  if (const Index begun = unfinished_event(kernel); begun != none) return {begun, begun};
  Index position = next_mark(next_);
  if (are_partners(position, kernel)) return extend(position, kernel);
  for (Index earlier = next_; earlier-- > earliest();) {
    if (is_open_mark(earlier) && are_partners(earlier, kernel)) return {earlier, earlier};
  }
  const bool has_passed = position < leader_.end();
  if (are_partners(next_ - 1, kernel)) {
    const std::vector<Index>& claimers = leader_[next_ - 1].claimers;
    const bool is_part = plan_.kernels[1][kernel].is_in_pieces ||
                         std::count(claimers.begin(), claimers.end(), kernel) == 0;
    if (is_part || (has_passed && is_one_too_many(kernel, position))) return {next_ - 1, next_ - 1};
  }
  if (has_passed && is_one_too_many(kernel, position)) return {};
  for (int passed = 0; passed < most_passed && position < leader_.end(); ++passed) {
    position = next_mark(position + 1);
    if (are_partners(position, kernel)) return extend(position, kernel);
  }
  return {};
}

void Alignment::claim(const Stretch& events, Index kernel, Index launch, bool is_shown) {
  if (!events.exists() || events.first < leader_.begin()) return;
  for (Index position = events.first; position <= events.last; ++position) {
    Event& event = leader_[position];
    if (!are_partners(position, kernel)) continue;
    if (event.claimers.empty()) event.claiming_launch = launch;
    event.claimers.push_back(kernel);
  }
  next_ = is_shown ? events.last + 1 : std::max(next_, events.last + 1);
}

}  // namespace parity::programs
