// Whether a program's results come out the same in two of its own runs.
#pragma once

#include <map>

#include "programs/verdict/history.hpp"
#include "programs/verdict/rules.hpp"

namespace parity::programs {

struct Steadiness {
  bool checked = false;
  /// Arrays that hold the same values in another order, as lists filled through an atomic do.
  std::set<Index> in_any_order;
  /// How far apart the arrays are that differ beyond the tolerance; `none` is for reductions.
  std::map<Index, double> apart;
};

Steadiness compare_runs(const Trace& first, const Trace& second, const Rules& rules);

}  // namespace parity::programs
