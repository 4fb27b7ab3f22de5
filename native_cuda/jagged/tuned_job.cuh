// Where a job of the tuned kernel starts, and where its sums go.
#pragma once

#include "native_cuda/jagged/tuned_sweep.cuh"

namespace parity::jagged::cuda_side {

struct Matrices {
  double* covariance;
  double* overlap;
};

/// Whether a job's pair exists, and is not the mirror image of another.
__device__ inline bool is_wanted(const Plan& plan, const Job& job, int pair) {
  const int asking = job.first_asking + pair / group_rows;
  return asking < plan.rows && job.first_table + pair % group_rows <= asking;
}

__device__ inline void write_pair(const Matrices& out, const Plan& plan, const Job& job, int pair,
                                  const Amounts& sum) {
  const std::int64_t i = plan.order[job.first_asking + pair / group_rows];
  const std::int64_t j = plan.order[job.first_table + pair % group_rows];
  out.covariance[i * plan.rows + j] = out.covariance[j * plan.rows + i] = sum.value;
  out.overlap[i * plan.rows + j] = out.overlap[j * plan.rows + i] = sum.weight;
}

__device__ inline bool has_intervals(const Ticks& ticks, int row) {
  return ticks.offset[row + 1] - ticks.offset[row] > 1;
}

/// The time at which `segment` opens: that of a tick of the group's longest row. The last one
/// closes at the group's latest time.
__device__ inline std::int64_t boundary(const Ticks& ticks, const Plan& plan, const Job& job,
                                        int segment) {
  const std::int64_t* row = &ticks.offset[plan.order[job.first_table]];
  if (row[0] == row[1]) return 0;
  if (segment < job.segments) {
    return ticks.time[row[0] + job.share_before(segment, row[1] - row[0])];
  }
  std::int64_t latest = ticks.time[row[0]];
  for (int column = 0; column < group_rows && job.first_table + column < plan.rows; ++column) {
    row = &ticks.offset[plan.order[job.first_table + column]];
    if (row[0] < row[1] && ticks.time[row[1] - 1] > latest) latest = ticks.time[row[1] - 1];
  }
  return latest;
}

/// The last of the ticks `low` to `high` that earlier segments cover, or else `low`.
__device__ inline std::int64_t first_tick(const Ticks& ticks, const Job& job, std::int64_t opening,
                                          std::int64_t low, std::int64_t high) {
  while (job.segment > 0 && low < high) {
    const std::int64_t middle = high - (high - low) / 2;
    if (ticks.time[middle] <= opening) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

__device__ inline void start_column(Tile& tile, const Ticks& ticks, const Plan& plan,
                                    const Job& job, std::int64_t opening, int column) {
  const bool exists = job.first_table + column < plan.rows;
  const std::int64_t* row = &ticks.offset[exists ? plan.order[job.first_table + column] : 0];
  tile.itself[column] = job.first_table + column - job.first_asking;
  tile.first[column] = row[0];
  tile.last[column] = exists ? row[1] - 1 : row[0] - 1;
  aim(tile, ticks, column, first_tick(ticks, job, opening, row[0] - 1, tile.last[column]));
  for (int slot = tile_ticks; slot < tile_ticks + stride; ++slot) {
    tile.key[slot][column] = {{Window::beyond, Window::beyond}};
  }
}

__device__ inline Asker start_asker(const Ticks& ticks, const Plan& plan, const Job& job,
                                    std::int64_t opening, int lane) {
  // A lane with any pair to do has one in its lowest column.
  if (!is_wanted(plan, job, lane / row_lanes * group_rows + lane % row_lanes)) return {};
  const std::int64_t* row = &ticks.offset[plan.order[job.first_asking + lane / row_lanes]];
  if (row[0] == row[1]) return {};
  const std::int64_t tick = first_tick(ticks, job, opening, row[0], row[1] - 1);
  return {tick, static_cast<int>(row[1] - 1 - tick), {}};
}

__device__ inline void write_sums(const Matrices& out, const Plan& plan, const Job& job, int lane,
                                  const Asker& asker) {
  PARITY_UNROLL
  for (int own = 0; own < own_columns; ++own) {
    const int pair = lane / row_lanes * group_rows + column_of(lane, own);
    if (!is_wanted(plan, job, pair)) continue;
    if (job.segments == 1) {
      write_pair(out, plan, job, pair, asker.sum[own]);
    } else {
      plan.partials[(job.first_partial + job.segment) * job_pairs + pair] = asker.sum[own];
    }
  }
}

}  // namespace parity::jagged::cuda_side
