// Hayashi-Yoshida covariance of every pair of rows. Tick k > 0 of a row is the interval
// (time[k-1], time[k]], and two intervals overlap when each starts strictly before the other ends.
//
// direct: a sum starts at +0 and takes one `add_products` for each overlapping pair, in time order.
//
// tuned: of two rows, the later in `Plan::order` asks and the earlier is the table. Time is cut
// into segments (see plan.hpp), and a segment into tiles: each of the `group_rows` table rows of a
// group offers `tile_ticks` ticks, and the tile ends at the horizon, where the first offer runs
// out. Within a tile, a table's weights become running sums from +0, left to right. A segment's sum
// starts at +0 and takes one `add_products` for each asking interval that ends by the horizon, with
// the table's `difference` across what it overlaps. One that crosses the horizon takes the table
// intervals that end by it, and the rest in later tiles. Segments are then added in order.

#pragma once

#include <limits>

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::jagged {

inline constexpr int direct_tile = 512;
inline constexpr int group_rows = 16;
inline constexpr int tile_ticks = 96;
/// Later than any time that an input may hold.
inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// The two quantities that are always handled together: a tick's, an interval's or a sum's.
struct alignas(16) Amounts {
  double value;
  double weight;
};

PARITY_FUNCTION Amounts add_products(const Amounts& sum, const Amounts& a, const Amounts& b) {
  return {fused(a.value, b.value, sum.value), fused(a.weight, b.weight, sum.weight)};
}

PARITY_FUNCTION Amounts difference(const Amounts& to, const Amounts& from) {
  return {to.value - from.value, to.weight - from.weight};
}

/// A tile's stretch of time. Its 32-bit keys never reverse the order of two times, though they may
/// not tell them apart, so they change the speed of a search and never its result.
struct Window {
  /// The key of a table tick past the horizon.
  static constexpr std::uint32_t beyond = ~std::uint32_t{0};

  std::int64_t opening;
  std::int64_t horizon;
  int shift;

  Window() = default;
  PARITY_FUNCTION Window(std::int64_t from, std::int64_t to)
      : opening(from), horizon(to), shift(0) {
    for (int step = 32; step > 0; step /= 2) {
      if (since_opening(horizon) >> 30 >> (shift + step) != 0) shift += step;
    }
  }
  PARITY_FUNCTION std::uint64_t since_opening(std::int64_t time) const {
    return time > opening ? static_cast<std::uint64_t>(time) - opening : 0;
  }
  /// Below 2^31 up to the horizon.
  PARITY_FUNCTION std::uint32_t key(std::int64_t time) const {
    return static_cast<std::uint32_t>(since_opening(time) >> shift);
  }
};

Scenario scenario();
void generate(Problem& problem);
void read(Problem& problem, const std::vector<std::string>& paths);
Reference reference(const Problem& problem);

Launch cuda_direct(Workspace& workspace);
Launch cuda_tuned(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);
Launch kokkos_tuned(Workspace& workspace);

}  // namespace parity::jagged
