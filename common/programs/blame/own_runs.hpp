// Where, and why, a program does not repeat itself.
#pragma once

#include "programs/blame/suspect.hpp"
#include "programs/verdict/judgement.hpp"
#include "programs/verdict/repeats.hpp"

namespace parity::programs {

/// A process's further runs, if they were made.
struct OwnRuns {
  std::optional<Trace> again;  ///< with zeros in new memory, and streams left as they are
  std::optional<Trace> check;  ///< made just as the first was
};

struct Unsteadiness {
  /// By write, how far the second run was from it.
  std::vector<float> scatter;
  std::optional<Finding> finding;
  /// Whether the runs part by more than rounding, as a race makes them.
  bool is_gross = false;
};

/// `results` are the arrays that the verdict counted.
Unsteadiness explain_repeats(int side, const Trace& first, const OwnRuns& runs,
                             const Steadiness& repeats, const std::set<Index>& results,
                             const Rules& rules);

}  // namespace parity::programs
