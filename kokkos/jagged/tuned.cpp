// A team stages one stretch of time from 16 long rows, and 32 shorter rows search it: a step for
// each interval of the shorter row, and each pair of rows only once.
#include "kokkos/jagged/tuned_job.hpp"
#include "kokkos/threads.hpp"

namespace parity::jagged {
namespace {

using namespace kokkos_side;

// Four teams of 64 registers a thread fill a multiprocessor, and leave L1 room for asking rows.
constexpr int resident_teams = 4;
// Split pairs are few, so small blocks spread them over the chip.
constexpr int adding_block_size = 64;
constexpr int batch = 24;

template <class Space>
struct JaggedPairs {
  using Lanes = Threads<Space, lanes>;

  Ticks ticks;
  Plan plan;
  Matrices out;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Tile& tile = aligned_scratch<Tile, large_scratch_level<Space>>(team, 1)(0);
    const Job job = plan.jobs[team.league_rank()];

    // Rows with no interval give zeros, however long the table rows are.
    if (!has_intervals(ticks, plan.order[job.first_asking])) {
      return Lanes::each(team, [&](int lane) { write_sums(out, plan, job, lane, {}); });
    }

    // Find where the segment starts in each table row and each asking row. The last warp takes the
    // table rows, since its own are the shortest to search.
    const std::int64_t opening = boundary(ticks, plan, job, job.segment);
    if (team.team_rank() == 0) {
      tile.stretch.window.horizon = opening;
      tile.closing = boundary(ticks, plan, job, job.segment + 1);
    }
    Kept<Asker, Space, lanes> askers;
    Lanes::each(team, [&](int lane) {
      if (lane >= lanes - group_rows)
        start_column(tile, ticks, plan, job, opening, lane % group_rows);
      askers[lane] = start_asker(ticks, plan, job, opening, lane);
    });
    team.team_barrier();

    do {
      // Load the next tile, and agree on its horizon, while slower warps finish with the last.
      Kept<Offer, Space, lanes> offers;
      Lanes::each(team, [&](int lane) {
        offers[lane] = load_offer(tile, ticks, lane);
        if (lane == lanes - 1) choose_horizon(tile);
      });
      team.team_barrier();

      // Stage the tile, now that no lane reads the last.
      Lanes::each(team, [&](int lane) { stage(tile, offers[lane], lane); });
      team.team_barrier();

      // Cut each column at the horizon, while another warp sums its weights.
      Kept<Pending, Space, lanes> pending;
      Lanes::each(team, [&](int lane) { pending[lane] = load_pending(ticks, askers[lane]); });
      if (team.team_rank() == 0) tile.stretch = tile.next_stretch;
      Lanes::each(team, [&](int lane) {
        if (lane < group_rows) cut_column(tile, ticks, lane);
        if (lane >= lanes - group_rows) sum_column(tile, lane % group_rows);
      });
      team.team_barrier();

      // Sweep each asking row to the horizon, at its own pace.
      Lanes::each(team, [&](int lane) { sweep(tile, ticks, lane, askers[lane], pending[lane]); });
    } while (tile.stretch.more);

    // Write each sum to both halves of the matrices, or leave it for the second kernel.
    Lanes::each(team, [&](int lane) { write_sums(out, plan, job, lane, askers[lane]); });
  }
};

struct JaggedSegments {
  Plan plan;
  Matrices out;

  KOKKOS_FUNCTION void operator()(int index) const {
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
};

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const Ticks ticks{workspace.input<std::int64_t>("offset"), workspace.input<std::int64_t>("time"),
                    workspace.input<double>("value"), workspace.input<double>("weight")};
  const Matrices out{workspace.output<double>("covariance"), workspace.output<double>("overlap")};
  const Plan plan = upload_plan(workspace);

  const Kokkos::RangePolicy<Space, Kokkos::IndexType<int>,
                            Kokkos::LaunchBounds<adding_block_size, 1>>
      split_pairs(space, 0, plan.split_count * job_pairs);
  // Jobs differ in length, so host threads take them one at a time.
  auto jobs = teams<lanes, resident_teams, Kokkos::Schedule<Kokkos::Dynamic>>(workspace, space,
                                                                              plan.job_count, 0);
  jobs.set_scratch_size(large_scratch_level<Space>,
                        Kokkos::PerTeam(aligned_scratch_bytes<Tile>(1)));
  jobs.set_chunk_size(1);

  return [=] {
    if (plan.job_count == 0) return;
    Kokkos::parallel_for("jagged_pairs", jobs, JaggedPairs<Space>{ticks, plan, out});
    if (plan.split_count == 0) return;
    Kokkos::parallel_for("jagged_segments", split_pairs, JaggedSegments{plan, out});
  };
}

}  // namespace

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::jagged
