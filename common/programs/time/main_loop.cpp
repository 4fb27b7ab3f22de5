// Set-up repeats launches too, but the main loop's are where the kernels' time goes. So it runs
// from the first launch of those to the last, and on to the ends of the steps that these are in.
#include "programs/time/main_loop.hpp"

#include <map>

namespace parity::programs {
namespace {

using Launches = std::vector<trace::SpanRecord>;

struct Use {
  std::vector<std::size_t> places;
  double ns = 0;
};

double pause_before(const Launches& launches, std::size_t place) {
  return static_cast<double>(launches[place].start_ns) -
         static_cast<double>(launches[place - 1].end_ns);
}

/// Over launches of kernels that the loop has too, for as long as one of its steps could go on.
void widen(Loop& loop, const Launches& launches, const std::vector<std::size_t>& anchors) {
  std::set<Index> members;
  double longest_pause = 0;
  for (std::size_t place = loop.first + 1; place <= loop.last; ++place) {
    members.insert(launches[place].kernel);
    longest_pause = std::max(longest_pause, pause_before(launches, place));
  }
  std::size_t step = 0;
  for (std::size_t anchor = 1; anchor < anchors.size(); ++anchor)
    step = std::max(step, anchors[anchor] - anchors[anchor - 1]);
  // A kernel's first launch loads it, which makes a pause of its own.
  constexpr double loading_ns = 5e6;
  const auto belongs = [&](std::size_t place, std::size_t later) {
    return members.count(launches[place].kernel) > 0 &&
           pause_before(launches, later) <= 2 * longest_pause + loading_ns;
  };
  for (std::size_t left = step;
       --left > 0 && loop.first > 0 && belongs(loop.first - 1, loop.first);)
    --loop.first;
  for (std::size_t left = step;
       --left > 0 && loop.last + 1 < launches.size() && belongs(loop.last + 1, loop.last + 1);)
    ++loop.last;
}

}  // namespace

Loop find_main_loop(const Launches& launches, const std::vector<trace::TracedKernel>& kernels) {
  constexpr std::size_t least_repeats = 3;
  constexpr double least_share = 0.1;
  std::map<Index, Use> uses;
  Loop all{launches.size(), 0, false};
  double all_ns = 0;
  for (std::size_t place = 0; place < launches.size(); ++place) {
    if (kernels[launches[place].kernel].is_kokkos_own()) continue;
    Use& use = uses[launches[place].kernel];
    use.places.push_back(place);
    use.ns += static_cast<double>(launches[place].end_ns - launches[place].start_ns);
    all_ns += static_cast<double>(launches[place].end_ns - launches[place].start_ns);
    all = {std::min(all.first, place), place, false};
  }
  if (uses.empty()) return {0, launches.size() - 1, false};

  const Use* anchor = nullptr;
  double repeated_ns = 0;
  for (const auto& [kernel, use] : uses) {
    if (use.places.size() < least_repeats) continue;
    repeated_ns += use.ns;
    if (anchor == nullptr || use.ns > anchor->ns) anchor = &use;
  }
  if (anchor == nullptr || repeated_ns < least_share * all_ns) return all;
  Loop loop{anchor->places.front(), anchor->places.back(), true};
  for (const auto& [kernel, use] : uses) {
    // One that is used to set up as well would draw all of that in.
    const bool follows = use.places.front() > anchor->places.front();
    const bool precedes = use.places.back() < anchor->places.front();
    if (use.ns < least_share * all_ns ||
        (use.places.size() < least_repeats && use.ns < repeated_ns))
      continue;
    if (precedes) loop.first = std::min(loop.first, use.places.front());
    if (follows) loop.last = std::max(loop.last, use.places.back());
  }
  widen(loop, launches, anchor->places);
  return loop;
}

}  // namespace parity::programs
