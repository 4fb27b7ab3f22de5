// Where a job of the tuned kernel starts, and where its sums go.
#pragma once

#include "kokkos/jagged/tuned_sweep.hpp"

namespace parity::jagged::kokkos_side {

struct Matrices {
  double* covariance;
  double* overlap;
};

KOKKOS_INLINE_FUNCTION int pair_of(int lane, int own) {
  return lane / row_lanes * group_rows + table_row_of(column_of(lane, own));
}

/// Whether a job's pair exists, and is not the mirror image of another.
KOKKOS_INLINE_FUNCTION bool is_wanted(const Plan& plan, const Job& job, int pair) {
  const int asking = job.first_asking + pair / group_rows;
  return asking < plan.rows && job.first_table + pair % group_rows <= asking;
}

KOKKOS_INLINE_FUNCTION void write_pair(const Matrices& out, const Plan& plan, const Job& job,
                                       int pair, const Amounts& sum) {
  const std::int64_t i = plan.order[job.first_asking + pair / group_rows];
  const std::int64_t j = plan.order[job.first_table + pair % group_rows];
  out.covariance[i * plan.rows + j] = out.covariance[j * plan.rows + i] = sum.value;
  out.overlap[i * plan.rows + j] = out.overlap[j * plan.rows + i] = sum.weight;
}

KOKKOS_INLINE_FUNCTION bool has_intervals(const Ticks& ticks, int row) {
  return ticks.offset[row + 1] - ticks.offset[row] > 1;
}

/// The time at which `segment` opens: that of a tick of the group's longest row. The last one
/// closes at the group's latest time.
KOKKOS_INLINE_FUNCTION std::int64_t boundary(const Ticks& ticks, const Plan& plan, const Job& job,
                                             int segment) {
  const std::int64_t* row = &ticks.offset[plan.order[job.first_table]];
  if (row[0] == row[1]) return 0;
  if (segment < job.segments) {
    return ticks.time[row[0] + job.share_before(segment, row[1] - row[0])];
  }
  const std::int64_t first = ticks.time[row[0]];
  std::int64_t latest = first;
  // No branch skips a row, so that all their loads are in flight together.
  PARITY_UNROLL
  for (int table = 0; table < group_rows; ++table) {
    const int place = job.first_table + table;
    row = &ticks.offset[plan.order[place < plan.rows ? place : job.first_table]];
    const std::int64_t time = row[0] < row[1] ? ticks.time[row[1] - 1] : first;
    latest = time > latest ? time : latest;
  }
  return latest;
}

/// The last of the ticks `low` to `high` that earlier segments cover, or else `low`.
KOKKOS_INLINE_FUNCTION std::int64_t first_tick(const Ticks& ticks, const Job& job,
                                               std::int64_t opening, std::int64_t low,
                                               std::int64_t high) {
  // Each round waits for memory once, however many ticks it tries.
  constexpr int parts = 8;
  while (job.segment > 0 && low < high) {
    const int step = static_cast<int>(high - low) / parts + 1;
    int passed = 0;
    PARITY_UNROLL
    for (int part = 1; part < parts; ++part) {
      const std::int64_t tick = low + part * step;
      passed += (tick <= high ? ticks.time[tick] : never) <= opening ? step : 0;
    }
    low += passed;
    high = low + step <= high ? low + step - 1 : high;
  }
  return low;
}

KOKKOS_INLINE_FUNCTION void start_column(Tile& tile, const Ticks& ticks, const Plan& plan,
                                         const Job& job, std::int64_t opening, int column) {
  const int place = job.first_table + table_row_of(column);
  const bool exists = place < plan.rows;
  const std::int64_t* row = &ticks.offset[exists ? plan.order[place] : 0];
  tile.first[column] = row[0];
  tile.last[column] = exists ? row[1] - 1 : row[0] - 1;
  aim(tile, ticks, column, first_tick(ticks, job, opening, row[0] - 1, tile.last[column]));
  for (int slot = tile_ticks; slot < tile_ticks + stride; ++slot) {
    tile.key[slot][column] = {{Window::beyond, Window::beyond}};
  }
}

KOKKOS_INLINE_FUNCTION Asker start_asker(const Ticks& ticks, const Plan& plan, const Job& job,
                                         std::int64_t opening, int lane) {
  if (!is_wanted(plan, job, pair_of(lane, 0)) && !is_wanted(plan, job, pair_of(lane, 1))) return {};
  const int place = job.first_asking + lane / row_lanes;
  const std::int64_t* row = &ticks.offset[plan.order[place]];
  if (row[0] == row[1]) return {};
  const std::int64_t tick = first_tick(ticks, job, opening, row[0], row[1] - 1);
  const bool meets_itself = place == job.first_table + pair_of(lane, 0) % group_rows;
  return {tick, static_cast<int>(row[1] - 1 - tick), meets_itself, {}};
}

KOKKOS_INLINE_FUNCTION void write_sums(const Matrices& out, const Plan& plan, const Job& job,
                                       int lane, const Asker& asker) {
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) {
    const int pair = pair_of(lane, own);
    if (!is_wanted(plan, job, pair)) continue;
    if (job.segments == 1) {
      write_pair(out, plan, job, pair, asker.sum[own]);
    } else {
      plan.partials[(job.first_partial + job.segment) * job_pairs + pair] = asker.sum[own];
    }
  }
}

}  // namespace parity::jagged::kokkos_side
