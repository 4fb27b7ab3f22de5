// A team stages one stretch of time from 16 long rows, and shorter rows search it: a thread for
// each pair, a step for each interval of the shorter row, and each pair only once.
#include "kokkos/jagged/tuned_tile.hpp"

namespace parity::jagged {
namespace {

using namespace kokkos_side;

constexpr int gpu_team_size = 256;
constexpr int resident_teams = 4;

struct Matrices {
  double* covariance;
  double* overlap;
};

/// Whether a job's pair exists, and is not the mirror image of another.
KOKKOS_INLINE_FUNCTION bool is_wanted(const Plan& plan, const Job& job, int pair) {
  const int asking = job.first_asking + pair / group_rows;
  return pair < job_pairs && asking < plan.rows && job.first_table + pair % group_rows <= asking;
}

KOKKOS_INLINE_FUNCTION void write_pair(const Matrices& out, const Plan& plan, const Job& job,
                                       int pair, const Amounts& sum) {
  const std::int64_t i = plan.order[job.first_asking + pair / group_rows];
  const std::int64_t j = plan.order[job.first_table + pair % group_rows];
  out.covariance[i * plan.rows + j] = out.covariance[j * plan.rows + i] = sum.value;
  out.overlap[i * plan.rows + j] = out.overlap[j * plan.rows + i] = sum.weight;
}

/// The tick at which a column's row passes from the segment before into `segment`.
KOKKOS_INLINE_FUNCTION std::int64_t cut(const Ticks& ticks, const Plan& plan, const Job& job,
                                        int column, int segment) {
  if (job.first_table + column >= plan.rows) return 0;
  const std::int64_t* row = &ticks.offset[plan.order[job.first_table + column]];
  if (segment == 0 || row[0] == row[1]) return row[0];
  if (segment == job.segments) return row[1] - 1;
  const std::int64_t* longest = &ticks.offset[plan.order[job.first_table]];
  const std::int64_t tick = longest[0] + (longest[1] - longest[0]) * segment / job.segments;
  return tick_at(ticks.time, row[0], row[1] - 1, ticks.time[tick]);
}

KOKKOS_INLINE_FUNCTION Pair start_pair(const Tile& tile, const Ticks& ticks, const Plan& plan,
                                       const Job& job, int pair) {
  const int column = pair % group_rows;
  if (!is_wanted(plan, job, pair) || tile.first[column] == tile.last[column]) return {};
  const std::int64_t* row = &ticks.offset[plan.order[job.first_asking + pair / group_rows]];
  if (row[0] == row[1]) return {};
  const std::int64_t tick = tick_at(ticks.time, row[0], row[1] - 1, ticks.time[tile.first[column]]);
  return {tick, static_cast<int>(row[1] - 1 - tick), {0, 0}};
}

KOKKOS_INLINE_FUNCTION void stage(Tile& tile, const Ticks& ticks, int cell) {
  const int column = cell % group_rows;
  if (tile.count[column] == 0) return;
  const std::int64_t tick = tile.first[column] + cell / group_rows;
  const bool present = tick <= tile.last[column] && tile.first[column] < tile.last[column];
  tile.cell[cell] =
      present ? Cell{ticks.time[tick], ticks.value[tick], ticks.weight[tick]} : Cell{never, 0, 0};
}

KOKKOS_INLINE_FUNCTION void sum_weights(Cell* top) {
  double running = top->weight = 0;
  for (int slot = 1; slot < tile_ticks; ++slot) {
    top[slot * down].weight = running += top[slot * down].weight;
  }
}

/// The time up to which every column is complete: `never - 1` once all of them end in the tile.
KOKKOS_INLINE_FUNCTION std::int64_t horizon_of(const Tile& tile) {
  std::int64_t horizon = never - 1;
  for (int column = 0; column < group_rows; ++column) {
    const std::int64_t time = tile.cell[(tile_ticks - 1) * down + column].time;
    horizon = time < horizon ? time : horizon;
  }
  return horizon;
}

template <class Space, int team_size>
struct JaggedPairs {
  Ticks ticks;
  Plan plan;
  Matrices out;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    constexpr int own_pairs = divide_up(job_pairs, team_size);
    Tile& tile = *aligned_scratch<Tile>(team, 1);
    const int thread = team.team_rank();
    const Job job = plan.jobs[team.league_rank()];

    // Find the segment in each table row, then its start in each asking row.
    for (int column = thread; column < group_rows; column += team_size) {
      tile.first[column] = cut(ticks, plan, job, column, job.segment);
      tile.last[column] = cut(ticks, plan, job, column, job.segment + 1);
      tile.count[column] = tile_ticks;
      for (int slot = 0; slot < stride; ++slot)
        tile.cell[(tile_ticks + slot) * down + column].time = never;
    }
    team.team_barrier();
    Pair pairs[own_pairs];
    PARITY_UNROLL
    for (int own = 0; own < own_pairs; ++own) {
      pairs[own] = start_pair(tile, ticks, plan, job, own * team_size + thread);
    }

    do {
      // Stage the next ticks of every column that has moved.
      PARITY_UNROLL
      for (int step = 0; step < divide_up(tile_ticks * group_rows, team_size); ++step) {
        const int cell = step * team_size + thread;
        if (cell < tile_ticks * group_rows) stage(tile, ticks, cell);
      }
      team.team_barrier();

      // Cut all columns at one horizon, so that a row's threads read the same stretch of it.
      for (int column = thread; column < group_rows; column += team_size) {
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
      team.team_barrier();

      // Sweep each pair through its column, at its own pace.
      PARITY_UNROLL
      for (int own = 0; own < own_pairs; ++own) {
        sweep(tile, (own * team_size + thread) % group_rows, ticks, pairs[own]);
      }
      team.team_barrier();
    } while (tile.more);

    // Write each sum to both halves of the matrices, or leave it for the second kernel.
    PARITY_UNROLL
    for (int own = 0; own < own_pairs; ++own) {
      const int pair = own * team_size + thread;
      if (!is_wanted(plan, job, pair)) continue;
      if (job.segments == 1) {
        write_pair(out, plan, job, pair, pairs[own].sum);
      } else {
        plan.partials[(job.first_partial + job.segment) * job_pairs + pair] = pairs[own].sum;
      }
    }
  }
};

struct JaggedSegments {
  Plan plan;
  Matrices out;

  KOKKOS_FUNCTION void operator()(int index) const {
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
};

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const Ticks ticks{workspace.input<std::int64_t>("offset"), workspace.input<std::int64_t>("time"),
                    workspace.input<double>("value"), workspace.input<double>("weight")};
  const Matrices out{workspace.output<double>("covariance"), workspace.output<double>("overlap")};
  const Plan plan = upload_plan(workspace);

  const Kokkos::RangePolicy<Space, Kokkos::IndexType<int>> split_pairs(
      space, 0, plan.split_count * job_pairs);

  return with_team_size<Space, gpu_team_size>(workspace, [&](auto size) -> Launch {
    constexpr int team_size = decltype(size)::value;
    // Jobs differ in length, so host threads take them one at a time.
    Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<team_size, resident_teams>,
                       Kokkos::Schedule<Kokkos::Dynamic>>
        jobs(space, plan.job_count, team_size);
    jobs.set_scratch_size(0, Kokkos::PerTeam(aligned_scratch_bytes<Tile>(1)));
    jobs.set_chunk_size(1);
    return [=] {
      if (plan.job_count == 0) return;
      Kokkos::parallel_for("jagged_pairs", jobs, JaggedPairs<Space, team_size>{ticks, plan, out});
      if (plan.split_count == 0) return;
      Kokkos::parallel_for("jagged_segments", split_pairs, JaggedSegments{plan, out});
    };
  });
}

}  // namespace

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::jagged
