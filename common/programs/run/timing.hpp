// The timed runs of `parity programs`.
#pragma once

#include "programs/run/row.hpp"
#include "programs/run/runner.hpp"

namespace parity::programs {

class Timing {
 public:
  explicit Timing(Runner& runner) : runner_(runner) {}

  /// Gives why it failed, if it did.
  std::optional<Finding> run_once(int side);
  /// Runs both in turn until the ratios are settled or the time is up, and puts all in the row.
  std::optional<Finding> finish(const Comparison& comparison,
                                const std::optional<double>& max_ratio, double max_seconds,
                                Result& row);

 private:
  std::optional<Finding> choose_clocks(const Comparison& comparison);

  Runner& runner_;
  TimedRuns runs_;
  Both<int> started_{};
  /// For a side whose launches are short, where its main loop lies on each rank.
  Both<std::string> loops_;
  double spent_ms_ = 0;
};

}  // namespace parity::programs
