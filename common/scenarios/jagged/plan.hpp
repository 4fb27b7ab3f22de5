// How the tuned variant shares out the pairs. Like a launch shape, it follows from the rows'
// lengths alone: everything that looks at a time or a value happens in the kernels.
#pragma once

#include "scenarios/jagged/contract.hpp"

namespace parity::jagged {

/// Rows that ask of one staged tile.
inline constexpr int asking_rows = 32;
inline constexpr int job_pairs = asking_rows * group_rows;

/// One block's work: one segment of a group of table rows, against `asking_rows` rows.
/// Segment s > 0 opens at the time of tick `share_before`(s, length) of the group's longest row.
struct Job {
  std::int32_t first_table;  ///< a place in `Plan::order`
  std::int32_t first_asking;
  std::int32_t segment;
  std::int32_t segments;
  std::int32_t first_partial;  ///< where segment 0 leaves its sums, if there are several

  /// The share of `total` that comes before segment s. Segments shrink evenly, the last to about a
  /// ninth of the first, so that the late ones can fill the gaps at the end of the kernel.
  PARITY_FUNCTION std::int64_t share_before(std::int64_t s, std::int64_t total) const {
    const std::int64_t n = segments;
    return total * s * (9 * n - 4 * s) / (5 * n * n);
  }
};

/// The plan, in a back end's memory.
struct Plan {
  const std::int32_t* order;  ///< the rows, longest first; equal lengths keep their order
  int rows;
  const Job* jobs;
  int job_count;
  const Job* splits;  ///< segment 0 of each job that has several
  int split_count;
  Amounts* partials;  ///< `job_pairs` for each of their segments
};

Plan upload_plan(Workspace& workspace);

/// The rows' numbers of ticks.
std::vector<std::int64_t> row_lengths(const Array& offset);

}  // namespace parity::jagged
