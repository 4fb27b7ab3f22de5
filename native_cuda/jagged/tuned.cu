// A block stages one stretch of time from 16 long rows, and 32 shorter rows search it: a step for
// each interval of the shorter row, and each pair of rows only once.
#include "native_cuda/jagged/tuned_job.cuh"
#include "parity/cuda.hpp"

namespace parity::jagged {
namespace {

using namespace cuda_side;

// Four blocks of 64 registers a thread fill a multiprocessor, and leave L1 room for asking rows.
constexpr int resident_blocks = 4;
// Split pairs are few, so small blocks spread them over the chip.
constexpr int adding_block_size = 64;
constexpr int batch = 24;

__global__ void __launch_bounds__(lanes, resident_blocks)
    jagged_pairs(Ticks ticks, Plan plan, Matrices out) {
  __shared__ Tile tile;
  const int lane = threadIdx.x;
  const Job job = plan.jobs[blockIdx.x];

  // Rows with no interval give zeros, however long the table rows are.
  if (!has_intervals(ticks, plan.order[job.first_asking]))
    return write_sums(out, plan, job, lane, {});

  // Find where the segment starts in each table row and each asking row. The last warp takes the
  // table rows, since its own are the shortest to search.
  const std::int64_t opening = boundary(ticks, plan, job, job.segment);
  if (lane == 0) {
    tile.stretch.window.horizon = opening;
    tile.closing = boundary(ticks, plan, job, job.segment + 1);
  }
  if (lane >= lanes - group_rows) start_column(tile, ticks, plan, job, opening, lane % group_rows);
  Asker asker = start_asker(ticks, plan, job, opening, lane);
  __syncthreads();

  do {
    // Load the next tile, and agree on its horizon, while slower warps finish with the last.
    const Offer offer = load_offer(tile, ticks, lane);
    if (lane == lanes - 1) choose_horizon(tile);
    __syncthreads();

    // Stage the tile, now that no lane reads the last.
    stage(tile, offer, lane);
    __syncthreads();

    // Cut each column at the horizon, while another warp sums its weights.
    const Pending pending = load_pending(ticks, asker);
    if (lane == 0) tile.stretch = tile.next_stretch;
    if (lane < group_rows) cut_column(tile, ticks, lane);
    if (lane >= lanes - group_rows) sum_column(tile, lane % group_rows);
    __syncthreads();

    // Sweep each asking row to the horizon, at its own pace.
    sweep(tile, ticks, lane, asker, pending);
  } while (tile.stretch.more);

  // Write each sum to both halves of the matrices, or leave it for the second kernel.
  write_sums(out, plan, job, lane, asker);
}

__global__ void __launch_bounds__(adding_block_size, 1) jagged_segments(Plan plan, Matrices out) {
  const int index = blockIdx.x * adding_block_size + threadIdx.x;
  const Job job = plan.splits[index / job_pairs];
  const int pair = index % job_pairs;
  if (!is_wanted(plan, job, pair)) return;

  // Add a pair's segments in order, with a batch of loads in flight.
  Amounts sum{0, 0};
  const Amounts* partial = &plan.partials[job.first_partial * job_pairs + pair];
  for (int first = 0; first < job.segments; first += batch) {
    Amounts loaded[batch];
    PARITY_UNROLL
    for (int k = 0; k < batch; ++k) {
      loaded[k] = first + k < job.segments ? partial[(first + k) * job_pairs] : Amounts{0, 0};
    }
    PARITY_UNROLL
    for (int k = 0; k < batch; ++k) {
      sum = {sum.value + loaded[k].value, sum.weight + loaded[k].weight};
    }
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
    jagged_pairs<<<plan.job_count, lanes, 0, stream>>>(ticks, plan, out);
    check_launch("jagged_pairs");
    if (plan.split_count == 0) return;
    jagged_segments<<<plan.split_count * job_pairs / adding_block_size, adding_block_size, 0,
                      stream>>>(plan, out);
    check_launch("jagged_segments");
  };
}

}  // namespace parity::jagged
