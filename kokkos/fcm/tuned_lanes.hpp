// An iteration over many rows of one whole block. A thread keeps all the sums of its lane, so no
// membership passes through scratch, and no thread waits for another until the chunk ends.
#pragma once

#include "kokkos/fcm/centres.hpp"
#include "scenarios/fcm/lanes.hpp"

namespace parity::fcm::kokkos {

/// As many teams as the registers hold. Saying so gives the steps' loop a better allocation.
inline constexpr int resident_chunks = 8;
/// The move has about a team for each multiprocessor, so its loads may have all the registers.
inline constexpr int resident_coordinates = 1;

/// A lane's sums over a whole chunk. Returns false if a point is all but on a centre.
KOKKOS_INLINE_FUNCTION bool sum_whole_chunk(const Clustering<float>& job, std::int64_t first,
                                            int lane, LanesStaged& staged) {
  LaneSums sums{};
  bool in_range = true;
  const auto* row = reinterpret_cast<const Point<float>*>(job.points) + first + lane;
  Point<float> next[thread_rows] = {row[0], row[chunk_lanes]};
  PARITY_NO_UNROLL
  for (int left = chunk_rows / step_rows - 1; left >= 0; --left) {
    // Start to load the next step's points, and add this step's to the sums.
    const Point<float> points[thread_rows] = {next[0], next[1]};
    if (left > 0) row += step_rows;
    next[0] = row[0];
    next[1] = row[chunk_lanes];
    in_range = sums.add_step(points, staged.centres[left & 1]) && in_range;
  }
  staged.lanes.set(lane, sums);
  return in_range;
}

KOKKOS_INLINE_FUNCTION void sum_any_chunk(const Clustering<float>& job, std::int64_t first,
                                          int rows, int lane, LanesStaged& staged) {
  LaneSums sums{};
  Point<float> next = point_at(job, first + smaller(lane, rows - 1));
  PARITY_NO_UNROLL
  for (int row = lane, side = 0; row < rows; row += chunk_lanes, side ^= 1) {
    const Point<float> point = next;
    next = point_at(job, first + smaller(row + chunk_lanes, rows - 1));
    sums.add_row(point, staged.centres[side]);
  }
  staged.lanes.set(lane, sums);
}

/// One team for each chunk.
template <class Space>
struct FcmLanesTuned {
  Clustering<float> job;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    LanesStaged& staged = aligned_scratch<LanesStaged>(team, 1)(0);
    if (job.running[iteration] == 0) return;
    const int chunk = team.league_rank();
    const std::int64_t first = std::int64_t{chunk} * chunk_rows;
    const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, chunk_rows));

    // Stage the centres.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, chunk_lanes), [&](int lane) {
      // A fixed length, so that no load waits for the store before it.
      PARITY_UNROLL
      for (int step = 0; step < block_clusters * block_features; step += chunk_lanes) {
        const int k = (step + lane) / block_features;
        const int f = (step + lane) % block_features;
        staged.centres[0][f][k] = staged.centres[1][f][k] = job.centres[step + lane];
      }
    });
    team.team_barrier();

    // Find each lane's sums.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, chunk_lanes), [&](int lane) {
      const bool summed = rows == chunk_rows && sum_whole_chunk(job, first, lane, staged);
      if (!summed) sum_any_chunk(job, first, rows, lane, staged);
    });
    team.team_barrier();

    // Add the lanes, a sum to each thread.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lane_sums), [&](int i) {
      job.partials[std::int64_t{i} * job.chunks + chunk] = staged.lanes.total(i);
    });
  }
};

/// Finds the memberships of a thread's rows among the `rows` from `first`, one in each tile.
KOKKOS_INLINE_FUNCTION void stage_rows(const Clustering<float>& job, std::int64_t first, int rows,
                                       int thread, SpanStaged& staged) {
  const Point<float> points[thread_rows] = {
      point_at(job, first + smaller(thread, rows - 1)),
      point_at(job, first + smaller(tile_rows + thread, rows - 1))};
  ClusterValues<float> distances[thread_rows]{};
  measure_step(distances, points, staged.centres);
  PARITY_UNROLL
  for (int r = 0; r < thread_rows; ++r) {
    const float share = staged.set_row(r * tile_rows + thread, distances[r]);
    if (r * tile_rows + thread < rows) staged.objectives[thread] += share;
  }
}

/// One team for each span. It writes the last memberships, and its part of the objective.
template <class Space>
struct FcmSpansTuned {
  Clustering<float> job;
  BufferView<float*, Space> parts;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    SpanStaged& staged = aligned_scratch<SpanStaged>(team, 1)(0);
    const auto threads = Kokkos::TeamThreadRange(team, tile_rows);
    const std::int64_t begin = std::int64_t{team.league_rank()} * span_rows;
    const std::int64_t end = smaller(begin + span_rows, job.rows);

    // Stage the centres. The first barrier below covers them.
    Kokkos::parallel_for(threads, [&](int thread) {
      staged.centres[thread % block_features][thread / block_features] = job.centres[thread];
      staged.objectives[thread] = 0;
    });

    PARITY_NO_UNROLL
    for (std::int64_t first = begin; first < end; first += pass_rows) {
      // Find the memberships, two rows to each thread.
      const auto rows = static_cast<int>(smaller<std::int64_t>(end - first, pass_rows));
      team.team_barrier();
      Kokkos::parallel_for(threads,
                           [&](int thread) { stage_rows(job, first, rows, thread, staged); });
      team.team_barrier();

      // Store them as one flat run.
      auto* stored = reinterpret_cast<Quad<float>*>(job.membership) + first * block_quads;
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows * block_quads), [&](int i) {
        stored[i] = staged.memberships[i & (block_quads - 1)][i / block_quads];
      });
    }

    // Add the rows' shares of the objective.
    Kokkos::single(Kokkos::PerTeam(team),
                   [&] { parts(team.league_rank()) = halving_sum<tile_rows>(staged.objectives); });
  }
};

template <class Space>
Launch prepare_lanes(Workspace& workspace, const Space& space) {
  const Clustering<float> job(workspace);
  const auto spans = static_cast<int>(divide_up<std::int64_t>(job.rows, span_rows));
  const auto parts =
      as_view<BufferView<float*, Space>>(workspace.temporary<float>("objective_parts", spans));
  const auto chunk_teams = teams<chunk_lanes, resident_chunks>(
      workspace, space, job.chunks, aligned_scratch_bytes<LanesStaged>(1));
  const auto span_teams = teams<tile_rows, resident_rows<float>>(
      workspace, space, spans, aligned_scratch_bytes<SpanStaged>(1));

  const auto sum_chunks = [=](int iteration) {
    Kokkos::parallel_for("fcm_lanes_tuned", chunk_teams, FcmLanesTuned<Space>{job, iteration});
  };
  return iterate<resident_coordinates>(workspace, space, job, parts, sum_chunks, [=] {
    Kokkos::parallel_for("fcm_spans_tuned", span_teams, FcmSpansTuned<Space>{job, parts});
  });
}

}  // namespace parity::fcm::kokkos
