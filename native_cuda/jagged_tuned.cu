// A block stages one stretch of time from 16 long rows, and shorter rows search it: a thread for
// each pair, a step for each interval of the shorter row, and each pair only once.
#include "native_cuda/jagged/tuned_tile.cuh"
#include "parity/cuda.hpp"

namespace parity::jagged {
namespace {

using namespace cuda_side;

#ifndef BLOCK
#define BLOCK 256
#endif
#ifndef RESIDENT
#define RESIDENT 4
#endif
constexpr int block_size = BLOCK;
constexpr int resident_blocks = RESIDENT;

struct Matrices {
  double* covariance;
  double* overlap;
};

/// Whether a job's pair exists, and is not the mirror image of another.
__device__ bool is_wanted(const Plan& plan, const Job& job, int pair) {
  const int asking = job.first_asking + pair / group_rows;
  return asking < plan.rows && job.first_table + pair % group_rows <= asking;
}

__device__ void write_pair(const Matrices& out, const Plan& plan, const Job& job, int pair,
                           const Amounts& sum) {
  const std::int64_t i = plan.order[job.first_asking + pair / group_rows];
  const std::int64_t j = plan.order[job.first_table + pair % group_rows];
  out.covariance[i * plan.rows + j] = out.covariance[j * plan.rows + i] = sum.value;
  out.overlap[i * plan.rows + j] = out.overlap[j * plan.rows + i] = sum.weight;
}

/// The tick at which a column's row passes from the segment before into `segment`.
__device__ std::int64_t cut(const Ticks& ticks, const Plan& plan, const Job& job, int column,
                            int segment) {
  if (job.first_table + column >= plan.rows) return 0;
  const std::int64_t* row = &ticks.offset[plan.order[job.first_table + column]];
  if (segment == 0 || row[0] == row[1]) return row[0];
  if (segment == job.segments) return row[1] - 1;
  const std::int64_t* longest = &ticks.offset[plan.order[job.first_table]];
  const std::int64_t tick = longest[0] + (longest[1] - longest[0]) * segment / job.segments;
  return tick_at(ticks.time, row[0], row[1] - 1, ticks.time[tick]);
}

__device__ Pair start_pair(const Tile& tile, const Ticks& ticks, const Plan& plan, const Job& job,
                           int pair) {
  const int column = pair % group_rows;
  if (!is_wanted(plan, job, pair) || tile.first[column] == tile.last[column]) return {};
  const std::int64_t* row = &ticks.offset[plan.order[job.first_asking + pair / group_rows]];
  if (row[0] == row[1]) return {};
  const std::int64_t tick = tick_at(ticks.time, row[0], row[1] - 1, ticks.time[tile.first[column]]);
  return {tick, static_cast<int>(row[1] - 1 - tick), {0, 0}};
}

__device__ void stage(Tile& tile, const Ticks& ticks, int cell) {
  const int column = cell % group_rows;
  if (tile.count[column] == 0) return;
  const std::int64_t tick = tile.first[column] + cell / group_rows;
  const bool present = tick <= tile.last[column] && tile.first[column] < tile.last[column];
  tile.cell[cell] =
      present ? Cell{ticks.time[tick], ticks.value[tick], ticks.weight[tick]} : Cell{never, 0, 0};
}

__device__ void sum_weights(Cell* top) {
  double running = top->weight = 0;
  for (int slot = 1; slot < tile_ticks; ++slot) {
    top[slot * down].weight = running += top[slot * down].weight;
  }
}

/// The time up to which every column is complete: `never - 1` once all of them end in the tile.
__device__ std::int64_t horizon_of(const Tile& tile) {
  std::int64_t horizon = never - 1;
  for (int column = 0; column < group_rows; ++column) {
    const std::int64_t time = tile.cell[(tile_ticks - 1) * down + column].time;
    horizon = time < horizon ? time : horizon;
  }
  return horizon;
}

__global__ void __launch_bounds__(block_size, resident_blocks)
    jagged_pairs(Ticks ticks, Plan plan, Matrices out) {
  constexpr int own_pairs = job_pairs / block_size;
  __shared__ Tile tile;
  const int thread = threadIdx.x;
  const Job job = plan.jobs[blockIdx.x];

  // Find the segment in each table row, then its start in each asking row.
  if (thread < group_rows) {
    const int column = thread;
    tile.first[column] = cut(ticks, plan, job, column, job.segment);
    tile.last[column] = cut(ticks, plan, job, column, job.segment + 1);
    tile.count[column] = tile_ticks;
    for (int slot = 0; slot < stride; ++slot)
      tile.cell[(tile_ticks + slot) * down + column].time = never;
  }
  __syncthreads();
  Pair pairs[own_pairs];
  PARITY_UNROLL
  for (int own = 0; own < own_pairs; ++own) {
    pairs[own] = start_pair(tile, ticks, plan, job, own * block_size + thread);
  }

  do {
    // Stage the next ticks of every column that has moved.
    PARITY_UNROLL
    for (int step = 0; step < divide_up(tile_ticks * group_rows, block_size); ++step) {
      const int cell = step * block_size + thread;
      if (cell < tile_ticks * group_rows) stage(tile, ticks, cell);
    }
    __syncthreads();

    // Cut all columns at one horizon, so that a row's threads read the same stretch of it.
    if (thread < group_rows) {
      const int column = thread;
      Cell* top = &tile.cell[column];
      if (tile.count[column] != 0) sum_weights(top);
      const std::int64_t horizon = horizon_of(tile);
      const Cell* bottom = top;
      std::uint32_t bits = 0;
      seek(bottom, bits, horizon);
      tile.count[column] = static_cast<int>(bottom - top) / down;
      tile.first[column] += tile.count[column];
      if (column == 0) tile.more = horizon != never - 1;
    }
    __syncthreads();

    // Sweep each pair through its column, at its own pace.
    PARITY_UNROLL
    for (int own = 0; own < own_pairs; ++own) {
      sweep(tile, (own * block_size + thread) % group_rows, ticks, pairs[own]);
    }
    __syncthreads();
  } while (tile.more);

  // Write each sum to both halves of the matrices, or leave it for the second kernel.
  PARITY_UNROLL
  for (int own = 0; own < own_pairs; ++own) {
    const int pair = own * block_size + thread;
    if (!is_wanted(plan, job, pair)) continue;
    if (job.segments == 1) {
      write_pair(out, plan, job, pair, pairs[own].sum);
    } else {
      plan.partials[(job.first_partial + job.segment) * job_pairs + pair] = pairs[own].sum;
    }
  }
}

__global__ void jagged_segments(Plan plan, Matrices out) {
  const int index = blockIdx.x * block_size + threadIdx.x;
  const Job job = plan.splits[index / job_pairs];
  const int pair = index % job_pairs;
  if (!is_wanted(plan, job, pair)) return;

  // Add a pair's segments in order.
  Amounts sum{0, 0};
  for (int segment = 0; segment < job.segments; ++segment) {
    const Amounts partial = plan.partials[(job.first_partial + segment) * job_pairs + pair];
    sum = {sum.value + partial.value, sum.weight + partial.weight};
  }
  write_pair(out, plan, job, pair, sum);
}

}  // namespace

Launch cuda_tuned(Workspace& workspace) {
  const Ticks ticks{workspace.input<std::int64_t>("offset"), workspace.input<std::int64_t>("time"),
                    workspace.input<double>("value"), workspace.input<double>("weight")};
  const Matrices out{workspace.output<double>("covariance"), workspace.output<double>("overlap")};
  const Plan plan = upload_plan(workspace);

  return [=, stream = workspace.stream()] {
    if (plan.job_count == 0) return;
    jagged_pairs<<<plan.job_count, block_size, 0, stream>>>(ticks, plan, out);
    check_launch("jagged_pairs");
    if (plan.split_count == 0) return;
    jagged_segments<<<plan.split_count * job_pairs / block_size, block_size, 0, stream>>>(plan,
                                                                                          out);
    check_launch("jagged_segments");
  };
}

}  // namespace parity::jagged
