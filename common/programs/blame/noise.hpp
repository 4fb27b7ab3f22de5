#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// After so many runs, a site's own rounding is known.
inline constexpr Index runs_to_know = 3;

/// How much difference rounding can explain at each checkpoint, given the ones before it.
class Noise {
 public:
  /// The checkpoints of one pair that the same two kernels write.
  struct Site {
    std::array<double, 4> recent{};
    Index runs = 0;  ///< that were put down to rounding
    Index last_run = none;
    double mark = 0;  ///< its distance when it last doubled
  };

  explicit Noise(const Lineup& lineup);

  const Site& site(const Checkpoint& at) { return sites_[lineup_.site_of(at)]; }
  /// The distance to expect: the site's own lately, or what has grown since it last ran.
  double level(const Checkpoint& at);
  /// What one kernel's rounding can make from equal inputs.
  double floor(const Checkpoint& at) const;
  /// The inputs whose rounding, laid bare by a subtraction, would explain a new site's distance.
  /// Each comes with the size of that rounding.
  std::map<Index, double> cancelling_inputs(const Checkpoint& at, double distance);
  /// Whether the array is all but zero beside its own size at other times, as a converged residual
  /// is, or the forces in a perfect lattice.
  bool has_vanished(const Checkpoint& at) const;
  /// Puts a distance down to rounding. One that `cancels` counts only for the kernels that can read
  /// it.
  void accept(Index checkpoint, double distance, bool cancels);

 private:
  double norm_at(const Checkpoint& at) const {
    return std::sqrt(lineup_.state(0, at).sums.squares);
  }
  /// What a write can inherit from the distance that an array had.
  double inherited(const Checkpoint& at, Index pair) const;

  const Lineup& lineup_;
  std::unordered_map<std::uint64_t, Site> sites_;
  /// Checkpoints at which a site's distance doubled. Each is larger than all that follow it.
  std::vector<std::pair<Index, double>> rises_;
  std::vector<double> last_distance_;  ///< by pair
  std::vector<double> last_norm_;
  std::vector<double> peak_norm_;
  std::set<Index> cancelled_;  ///< pairs
  std::set<Index> vanished_;   ///< of them, those of which nothing but rounding is left
};

}  // namespace parity::programs
