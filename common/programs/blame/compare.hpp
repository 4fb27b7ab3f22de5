// Compares the traces of one rank of two programs.
#pragma once

#include <functional>
#include <set>

#include "parity/result.hpp"
#include "programs/blame/blame.hpp"
#include "programs/lineup/kernel_groups.hpp"

namespace parity::programs {

inline constexpr Both<const char*> program_names = {"A", "B"};

/// What the user asks of a comparison.
struct Rules {
  std::optional<double> tolerance;
  std::vector<std::string> ignored;
  /// Names of arrays or of kernels. An empty one leaves the other unpaired.
  std::vector<Both<std::string>> pairs;
};

struct RankComparison {
  Verdict verdict = Verdict::unverified;
  std::optional<Blame> first;
  std::optional<Blame> suspect;
  std::optional<Blame> first_nan;
  std::vector<Blame> movers;  ///< from `possible_movers`
  /// In place of a suspect: a write that seems to differ only in a margin, and its first reader.
  std::vector<Blame> origins;
  std::vector<ArrayHistory> arrays;
  std::vector<Finding> findings;
  KernelGroups groups;
  /// The names in the rules that this rank knows, with each pair as "A=B".
  std::set<std::string> rules_used;
  /// Whether a write near the suspect was seen late, so that a thorough trace could move the blame.
  bool uncertain = false;
};

/// Gives a side's trace of a second run, if there is one. Only one is held at a time.
using SecondRun = std::function<std::optional<Trace>(int side)>;

RankComparison compare_traces(const Trace& a, const Trace& b, const SecondRun& second_run,
                              const Rules& rules);

}  // namespace parity::programs
