// Tells which of B's elements differ from A's by rounding, and gives them A's values.
#pragma once

#include "programs/lockstep/habit.hpp"
#include "programs/lockstep/twin.hpp"
#include "programs/verdict/likeness.hpp"

namespace parity::programs {

/// So many times more than rounding explains is surely a mistake.
inline constexpr double beyond_doubt = 64;

/// What is known of how A's values were made.
struct Making {
  const Terms* terms = nullptr;
  double summands = 1;  ///< the most that one element is likely to be a sum of
  double peak = 0;      ///< the array's size when that is largest
  bool mixes_precisions = false;
  /// Whether B was snapped to these values before it had finished. What it has added to them since
  /// then counts twice, which is a pattern of Parity's making.
  bool was_snapped_early = false;
};

enum class Mark : std::uint8_t {
  same,
  near,     ///< within rounding of its own size
  excused,  ///< within rounding of its terms
  loose,    ///< only within rounding of the largest element, or of its neighbours' terms
  known,    ///< further off, but just as it was before
  fresh,    ///< further off
};

/// Sorted. Each stands for an element that is far off, and for both sides' values of it.
using FarOff = std::vector<std::uint64_t>;

/// Distances are against A's largest element, and for the near ones against their terms if those
/// are larger.
struct Gap {
  std::int64_t compared = 0;
  std::int64_t blank = 0;  ///< about how many are the same in a uniform stretch, as in any layout
  std::int64_t near = 0;
  std::int64_t excused = 0;  ///< of the near
  std::int64_t loose = 0;    ///< of those
  std::int64_t fresh = 0;
  /// Of those, the ones that have lost half of their digits, in the twin too.
  std::int64_t leaps = 0;
  std::int64_t one_sided = 0;  ///< of the fresh, those that are zero or unset on one side
  double near_distance = 0;
  double rounding = 0;  ///< what was allowed at the largest distance
  double distance = 0;  ///< the largest of the fresh
  /// Whether no rounding could have made some fresh difference, not even by tipping a branch.
  bool is_sure = false;
  bool is_gross = false;        ///< whether not even the root of a cancelled difference could have
  std::uint64_t signature = 0;  ///< of the fresh
  Habit habit;

  void add(const Gap& more);
};

/// One column of B's, held against A's.
class Snap {
 public:
  /// Adds what is far off to `now`, unsorted.
  Snap(Laid laid, const Making& making, const FarOff& before, FarOff& now);

  const Laid& laid() const { return laid_; }
  const Gap& gap() const { return gap_; }
  /// Gives A's values to the elements with that mark or a nearer one, but never to the known.
  void apply(const Contents& b, char* bytes, Mark furthest) const;

 private:
  Laid laid_;
  std::vector<Mark> marks_;  ///< in the overlay's order; none if all are the same
  Gap gap_;
};

}  // namespace parity::programs
