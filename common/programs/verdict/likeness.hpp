// Compares the values of two arrays, place by place.
#pragma once

#include <map>
#include <tuple>

#include "programs/lineup/overlay.hpp"
#include "programs/verdict/rules.hpp"

namespace parity::programs {

/// Counts of elements. Those that A never wrote are left out.
struct Tally {
  std::int64_t compared = 0;
  std::int64_t filled = 0;   ///< that are not zero in A
  std::int64_t numbers = 0;  ///< of those, the ones that are not NaN
  std::int64_t unequal = 0;
  std::int64_t beyond = 0;      ///< the tolerance
  Both<std::int64_t> alone{};   ///< of those, where only that side is not zero
  std::int64_t unset_in_b = 0;  ///< where A has zero
  double distance = 0;          ///< the largest, against A's scale

  void add(const Tally& more);
};

/// Two columns, laid on one another.
struct Laid {
  Both<Column> columns;
  Overlay overlay;
};

/// A real passes within the tolerance times A's scale. All else must be the same.
Tally tally(const Laid& laid, const Rules& rules, std::vector<bool>* covered = nullptr);

/// The elements that differ, for a report. The one shown is the first beyond the tolerance and,
/// among many that differ by rounding, the first that stands out.
std::optional<Mismatch> mismatch_of(const Laid& laid, double tolerance);

struct Likeness {
  Tally tally;
  std::int64_t uncovered = 0;  ///< elements of A that are not zero, and have no place in B
  /// Whether what differs is only the same values in other places, in no way that a layout
  /// explains.
  bool moved = false;
  bool moved_exactly = false;
  /// The columns that differ most, or else that show most about the layout.
  std::optional<Laid> shown;

  bool agrees() const { return tally.beyond == 0; }
  bool is_whole() const { return agrees() && uncovered == 0; }
};

/// Remembers the layouts that it finds, and tries those first.
class Matcher {
 public:
  explicit Matcher(const Rules& rules) : rules_(rules) {}

  /// A layout is sought only a few times for the same two `arrays`.
  Likeness compare(const Contents& a, const Contents& b, const Both<std::uint32_t>& arrays = {});
  /// For two runs of one program, whose layouts agree.
  Likeness compare_in_place(const Contents& a, const Contents& b);
  /// For an array of which B keeps each field or part in another. Those that do not agree are left
  /// out, and the rest are marked in `used`.
  Likeness cover(const Contents& a, const std::vector<Contents>& parts, std::vector<bool>& used);

 private:
  Likeness compare_columns(const Both<Column>& columns, bool may_search);
  Likeness compare_forms(const Both<Contents>& contents, const Both<trace::Form>& forms,
                         bool may_search);

  const Rules& rules_;
  std::map<Both<std::int64_t>, std::vector<Overlay>> known_;  ///< by the two sizes
  Both<std::uint32_t> subject_{};
  /// By arrays, sizes, and the two fields' offsets.
  std::map<std::tuple<Both<std::uint32_t>, Both<std::int64_t>, std::size_t, std::size_t>, int>
      searches_;
};

}  // namespace parity::programs
