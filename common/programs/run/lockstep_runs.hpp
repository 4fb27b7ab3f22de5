// Runs the two programs in lockstep, as often as asked.
#pragma once

#include <filesystem>

#include "programs/blame/experiments.hpp"
#include "programs/lockstep/hider.hpp"
#include "programs/run/trio.hpp"

namespace parity::programs {

class LockstepRuns {
 public:
  /// `free` compares the runs that each made by itself.
  LockstepRuns(Runner& runner, const Comparison& free, Rules rules, double ahead_mib);

  /// `onlooker` is called for one rank.
  Trial run(Repairs repairs, const Onlooker& onlooker = {}, Index rank = 0);
  /// What A prints when all that its kernels write is disturbed, if it gets to its end.
  std::optional<std::string> disturbed_output();
  /// False if B ends just as it does by itself with those arrays hidden from those kernels.
  bool may_read(const Hiding& hiding);
  /// A's, B's and the twin's, from the last run that repaired everything, or enough.
  const std::vector<std::string>& repaired_folders() const { return repaired_folders_; }

 private:
  using Steering = std::function<void(Door&, Index rank, std::vector<Plan>)>;

  Ending run_alone(Trio& alone, int role, const std::string& step, const Steering& steer);
  template <class Test>
  bool is_like_free_run(int side, const std::string& folder, const Test& is_alike) const;
  std::optional<Finding> check_a(const std::string& folder) const;
  void doubt_scatter(Differences& differences);
  double seconds_of_patience() const;
  void keep_traces(const std::string& folder);

  Runner& runner_;
  const Comparison& free_;
  Rules rules_;
  Plans free_plans_;
  Plans bare_plans_;  ///< for `Repairs::distrusts_plan`
  Plans best_plans_;  ///< from the best run in lockstep
  std::optional<Score> best_score_;
  bool has_replanned_ = false;
  double ahead_mib_;
  bool keeps_all_ = false;
  bool has_checked_a_ = false;
  std::optional<double> twin_patience_;
  /// The values at each run's first difference, where they are A's in another order.
  std::set<std::uint64_t> first_orders_;
  int runs_ = 0;
  std::vector<std::string> repaired_folders_;
};

}  // namespace parity::programs
