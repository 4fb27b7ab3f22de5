// Compares the traces of one process of two programs.
#pragma once

#include "programs/blame/blame.hpp"
#include "programs/blame/own_runs.hpp"
#include "programs/lineup/kernel_groups.hpp"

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
  /// Whether a write near the suspect was seen late, so that a thorough trace could move the blame.
  bool uncertain = false;
  /// Whether a program's own runs part by more than rounding.
  Both<bool> is_erratic{};
};

/// Nothing is judged unless both traces are finished.
ProcessComparison compare_traces(const Both<Trace>& traces, const Both<OwnRuns>& own_runs,
                                 const Rules& rules, bool has_printed_results);

}  // namespace parity::programs
