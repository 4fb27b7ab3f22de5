// Compares the traces of one process of two programs.
#pragma once

#include "programs/blame/blame.hpp"
#include "programs/blame/own_runs.hpp"
#include "programs/lineup/pool_cuts.hpp"
#include "programs/lockstep/plan.hpp"

namespace parity::programs {

struct ProcessComparison {
  Judgement judgement;
  std::optional<Blame> first;
  /// Inferred from how the differences grow, and so unconfirmed.
  std::optional<Blame> suspect;
  std::vector<Finding> about_suspect;
  std::optional<Blame> first_nan;
  std::vector<ArrayHistory> arrays;
  KernelGroups groups;
  /// The names in the rules that this process knows, with each pair as "A=B".
  std::set<std::string> rules_used;
  std::set<std::string> kernels_of_b;
  Plan plan;
  Both<Cuts> cuts;
  Both<std::map<std::string, std::string>> launch_places;  ///< by kernel
  /// The names of the arrays that each program fills in any order.
  Both<std::set<std::string>> in_any_order;
  /// Whether a program's own runs part by more than rounding.
  Both<bool> is_erratic{};
  /// Whether they part at all.
  Both<bool> varies{};
};

/// Nothing is judged unless both traces are finished.
ProcessComparison compare_traces(const Both<Trace>& traces, const Both<OwnRuns>& own_runs,
                                 const Rules& rules, bool has_printed_results);

}  // namespace parity::programs
