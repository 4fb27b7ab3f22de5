#include "programs/lockstep/lapses.hpp"

namespace parity::programs {

void Lapses::stray(Index allocation, std::size_t far_before) {
  std::vector<Episode>& own = episodes_[allocation];
  if (own.empty() || own.back().far_before < far_before) own.push_back({far_before, 0});
  last_writes_.erase(own.back().last_write);
  last_writes_.insert(own.back().last_write = ++now_);
}

void Lapses::leak(Index allocation) {
  if (!episodes_[allocation].empty()) stray_on_host();
}

void Lapses::blame(const SiteKey& site, Index process, Index step) {
  Difference& difference = differences_.at(site);
  if (difference.lasts_from) return;
  difference.lasts_from = {process, step, now_};
  open_.emplace_back(site, now_);
}

void Lapses::rejoin(Index allocation, std::size_t far_now) {
  for (std::vector<Episode>& own = episodes_[allocation];
       !own.empty() && own.back().far_before >= far_now; own.pop_back())
    last_writes_.erase(own.back().last_write);
  const Time latest = last_writes_.empty() ? 0 : *last_writes_.rbegin();
  for (; !open_.empty() && open_.back().second > latest; open_.pop_back()) {
    const auto healed = differences_.find(open_.back().first);
    if (healed != differences_.end()) healed->second.lasts_from.reset();
  }
}

}  // namespace parity::programs
