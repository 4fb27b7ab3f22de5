#pragma once

#include "programs/verdict/judgement.hpp"
#include "programs/verdict/rules.hpp"

namespace parity::programs {

struct Printouts {
  /// What each side printed in each of its runs, the one that was traced for its values first.
  Both<std::vector<std::string>> runs;
  /// From earlier runs of A, by which to tell times from results, where `runs` has only one.
  std::vector<std::string> earlier_runs_of_a;
  bool from_several_ranks = false;
};

/// Pairs lines by their words. A number that is steady in A's runs must be the same in all of B's.
/// `digits` are those of the programs' coarsest real type.
Judgement judge_printed(const Printouts& printouts, const Rules& rules, int digits);

/// A steady number that B prints far further from A's than `rules.disturbed_output` has it.
std::optional<Finding> find_beyond_disturbed(const Printouts& printouts, const Rules& rules,
                                             int digits);

}  // namespace parity::programs
