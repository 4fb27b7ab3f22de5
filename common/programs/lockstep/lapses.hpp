// Tells the differences that last from those that heal. One has healed when its array agrees again,
// and so does all that B has written since, as after a halo is filled in another order.
#pragma once

#include "programs/lockstep/observations.hpp"

namespace parity::programs {

class Lapses {
 public:
  explicit Lapses(Differences& differences) : differences_(differences) {}

  /// B has written what is not known to be A's, over so many elements that were far off already.
  void stray(Index allocation, std::size_t far_before);
  /// The same for a value that its host now has.
  void stray_on_host() { stray(none, 0); }
  /// B's host has been handed the array, so what differs in it now can no longer heal.
  void leak(Index allocation);
  /// The last `stray` was that site's.
  void blame(const SiteKey& site, Index process, Index step);
  /// The array agrees, but for so many elements that are as far off as they were.
  void rejoin(Index allocation, std::size_t far_now);

 private:
  using Time = std::int64_t;
  struct Episode {
    std::size_t far_before;
    Time last_write;
  };

  Differences& differences_;
  Time now_ = 0;
  std::map<Index, std::vector<Episode>> episodes_;  ///< by allocation; `far_before` grows
  std::set<Time> last_writes_;                      ///< of all those
  std::vector<std::pair<SiteKey, Time>> open_;      ///< the earliest first
};

}  // namespace parity::programs
