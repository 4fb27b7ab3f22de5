// `parity programs`: which runs are made, and in what order.
#pragma once

#include "programs/run/row.hpp"
#include "programs/run/runner.hpp"

namespace parity::programs {

struct ProgramRequest {
  Rules rules;
  std::optional<double> max_ratio;
  double max_seconds = 10;
  bool accepts_rounding = false;
  bool explains = false;
  double ahead_mib = 1024;  ///< of A's values that may wait for B
  std::string dump;
};

struct Outcome {
  Comparison comparison;
  Result row;
};

Outcome compare_programs(Runner& runner, const ProgramRequest& request);

}  // namespace parity::programs
