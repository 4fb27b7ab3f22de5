// A kernel's Views are mostly in its functor, and so on the stack. Now and then all Views are
// looked at, to find those that it reaches otherwise.
#include "programs/trace/library/view_reach.hpp"

#include "programs/trace/library/pools.hpp"

namespace parity::trace {
namespace {

bool is_power_of_eight(std::uint64_t number) {
  return (number & (number - 1)) == 0 && number % 7 == 1;
}

}  // namespace

bool ViewReach::wants_depth(std::uint32_t kernel) {
  const Past& past = kernels_[kernel];
  return past.is_due_for_all || past.writes_hidden;
}

std::vector<Target> ViewReach::targets(std::uint32_t kernel, bool is_own,
                                       const Surroundings& surroundings) {
  constexpr double free_bytes = 1 << 19;
  constexpr double bytes_for_each_view = 4096;
  constexpr double share_for_all = 0.25;
  Past& past = kernels_[kernel];
  const double all_bytes =
      views_.bytes() + bytes_for_each_view * static_cast<double>(views_.all().size());
  const bool is_due = is_own && (past.is_due_for_all || (recorder_.in_lockstep() &&
                                                         past.writes_hidden && past.launches < 16));
  const bool takes_all =
      all_bytes <= free_bytes || recorder_.is_thorough() || (is_due && all_bytes <= credit_);
  in_sight_ = surroundings.views_in_frames();
  std::vector<Target> targets;
  if (takes_all) {
    credit_ -= all_bytes > free_bytes ? all_bytes : 0;
    for (const auto& [base, view] : views_.all()) targets.push_back({view});
    return targets;
  }
  std::set<AllocationPointer> chosen = surroundings.views();
  for (const AllocationPointer& view : surroundings.views()) {
    for (const AllocationPointer& piece : pieces_beside(views_.all(), *view)) chosen.insert(piece);
  }
  chosen.merge(views_.take_newest());
  if (is_own) chosen.insert(astray_.begin(), astray_.end());
  for (const std::uint32_t number : past.hidden) {
    if (const auto view = ever_hidden_.find(number); view != ever_hidden_.end())
      chosen.insert(view->second);
  }
  for (const AllocationPointer& view : chosen) {
    targets.push_back({view});
    credit_ += share_for_all * static_cast<double>(view->bytes);
  }
  std::sort(targets.begin(), targets.end(),
            [](const Target& a, const Target& b) { return a.array->number < b.array->number; });
  return targets;
}

void ViewReach::note_write(std::uint32_t kernel, const AllocationPointer& view) {
  constexpr std::size_t most_hidden = 32;
  if (in_sight_.count(view) > 0) return;
  Past& past = kernels_[kernel];
  past.writes_hidden = true;
  past.hidden.insert(view->number);
  if (past.hidden.size() > most_hidden) past.hidden.erase(past.hidden.begin());
  ever_hidden_[view->number] = view;
}

void ViewReach::end_launch(std::uint32_t kernel, bool has_written) {
  Past& past = kernels_[kernel];
  past.is_due_for_all = is_power_of_eight(++past.launches) ||
                        (!has_written && is_power_of_eight(++past.idle_launches));
  in_sight_.clear();
}

void ViewReach::forget(const AllocationPointer& view) {
  astray_.erase(view);
  ever_hidden_.erase(view->number);
}

}  // namespace parity::trace
