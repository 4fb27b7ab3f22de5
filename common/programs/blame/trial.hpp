// One run in lockstep, and how two of them compare.
#pragma once

#include <functional>

#include "programs/lockstep/observations.hpp"
#include "programs/verdict/judgement.hpp"

namespace parity::programs {

struct Trial {
  Observations seen;
  /// Why it shows nothing, if it does not.
  std::optional<Finding> failure;
  Judgement judgement;
};

using Experiment = std::function<Trial(const Repairs&)>;

/// The results that differ. Arrays and handed values come first, since the host may print a mistake
/// of its own.
using Score = std::pair<std::int64_t, std::int64_t>;

Score score_of(const Trial& trial);
bool agrees(const Trial& trial);
bool is_rounding(const Trial& trial);
bool is_nearly_rounding(const Trial& trial);
/// Whether values that the host is handed differ, and no array but for margins and tables.
bool differs_only_in_values(const Trial& trial);
/// Whether the same results differ, by as much.
bool end_alike(const Trial& a, const Trial& b);
/// Whether it spoilt results that were right, and mended none.
bool does_harm(const Trial& after, const Trial& before);
/// Whether only arrays differ, and their repair spoils another that was right. B may then put them
/// to another use, as when one array serves for two of A's in turn.
bool needs_its_differences(const Trial& snapped, const Trial& repaired);
/// Whether a write that was right in `snapped` differs, before anything had gone wrong there.
bool differs_sooner(const Trial& repaired, const Trial& snapped);
std::optional<Difference> earliest_in(const Trial& trial);

}  // namespace parity::programs
