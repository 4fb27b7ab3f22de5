// An iteration with many clusters, still in one pass. quads.hpp has the layout.
#pragma once

#include "kokkos/fcm/centres.hpp"
#include "kokkos/threads.hpp"
#include "scenarios/fcm/quads.hpp"

namespace parity::fcm::kokkos {

/// One team for each chunk. It leaves its sums or, after the last iteration, its memberships and
/// its part of the objective.
template <class Real, class Space, bool is_last>
struct FcmQuadsTuned {
  static constexpr int steps = QuadShape<Real>::steps;

  Clustering<Real> job;
  QuadShape<Real> shape;
  BufferView<Real*, Space> parts;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    QuadStaged<Real>& staged = aligned_scratch<QuadStaged<Real>>(team, 1)(0);
    Batch<Real>& batch = staged.batch;
    if (job.running[iteration] == 0) return;
    const auto threads = Kokkos::TeamThreadRange(team, quad_threads);
    const int chunk = team.league_rank();
    const std::int64_t first = std::int64_t{chunk} * shape.chunk_rows;
    const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, shape.chunk_rows));

    // Load the centres, and stage the first batch of points.
    Kept<QuadPlace, Space, quad_threads> place;
    Kept<QuadCentres<Real>, Space, quad_threads> centres;
    Kept<Moments<Real>, Space, quad_threads> moments;
    Kept<Real, Space, quad_threads> objective{};
    Kokkos::parallel_for(threads, [&](int thread) {
      place[thread] = shape.place_of(thread);
      const Point<Real> point = load_point(job, first + thread, 0);
      centres[thread] = QuadCentres<Real>(job, place[thread].cluster, shape.quads);
      if (thread < shape.batch_rows) batch.set_point(0, thread, point);
      moments[thread] = {};
    });
    team.team_barrier();

    for (int done = 0, side = 0; done < rows; done += shape.batch_rows, side ^= 1) {
      // Start to load the next batch, and find each quad's pulls on its lane's rows.
      Kept<Point<Real>, Space, quad_threads> next;
      Kept<Quad<Real>[steps], Space, quad_threads> pulls;
      Kokkos::parallel_for(threads, [&](int thread) {
        if (thread < shape.batch_rows) {
          next[thread] = load_point(job, first + done + shape.batch_rows + thread, 0);
        }
        if (place[thread].lane >= shape.lanes) return;
        Pack<Real> sums;
        PARITY_UNROLL
        for (int step = 0; step < steps; ++step) {
          sums.element[step] = centres[thread].pull(batch.point(side, place[thread].lane, step),
                                                    pulls[thread][step]);
        }
        batch.set_sums(thread, sums);
      });
      team.team_barrier();

      // Add each row's quads, by parts if they are many, and stage the next batch.
      if (shape.parts > 1) {
        Kokkos::parallel_for(threads, [&](int thread) {
          const int lane = place[thread].part_lane;
          if (lane < shape.lanes) batch.add_part(shape, lane, thread);
        });
        team.team_barrier();
      }
      Kokkos::parallel_for(threads, [&](int thread) {
        if (thread >= shape.batch_rows) return;
        const Real scale = done + thread < rows ? 1 / batch.row_sum(shape, thread) : 0;
        batch.scales[thread] = scale;
        objective[thread] += scale * (1 / Pulls<Real>::stretch);
        batch.set_point(side ^ 1, thread, next[thread]);
      });
      team.team_barrier();

      // Add the rows to the sums or, after the last iteration, write their memberships.
      Kokkos::parallel_for(threads, [&](int thread) {
        const int lane = place[thread].lane;
        if (lane >= shape.lanes) return;
        to_memberships(pulls[thread], batch.scales_of(lane));
        PARITY_UNROLL
        for (int step = 0; step < steps; ++step) {
          const int row = done + lane * steps + step;
          if (!is_last) moments[thread].add(pulls[thread][step], batch.point(side, lane, step));
          if (is_last && row < rows) {
            store_quad(job, first + row, place[thread], shape.quads, pulls[thread][step]);
          }
        }
      });
    }

    if constexpr (is_last) {
      // Add the rows' shares of the objective. They replace points, which no thread still reads.
      Kokkos::parallel_for(threads, [&](int thread) { staged.lanes[thread] = objective[thread]; });
      const Real part = tree_sum<quad_threads, Space>(team, staged.lanes, quad_threads);
      Kokkos::single(Kokkos::PerTeam(team), [&] { parts(chunk) = part; });
    } else {
      // Add the lanes, for one cluster of each quad at a time.
      PARITY_UNROLL
      for (int k = 0; k < quad; ++k) {
        team.team_barrier();
        Kokkos::parallel_for(threads, [&](int thread) {
          PARITY_UNROLL
          for (int f = 0; f < block_columns; ++f) {
            staged.lanes[thread * block_columns + f] = moments[thread].sum[k][f];
          }
        });
        team.team_barrier();
        Kokkos::parallel_for(
            threads, [&](int thread) { store_lanes(job, shape, staged.lanes, chunk, k, thread); });
      }
    }
  }
};

/// One team for each centre.
template <class Real, class Space>
struct FcmMoveQuads {
  using Lanes = ScratchView<Real[quad_threads], Space>;

  Clustering<Real> job;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Lanes lanes(team.team_scratch(0));
    if (job.running[iteration] == 0) return;
    const int cluster = team.league_rank();

    // Add each lane's chunks.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, move_lanes * block_columns),
                         [&](int thread) { lanes(thread) = add_chunks(job, cluster, thread); });
    team.team_barrier();

    // Add the lanes, and move the centre.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, job.features), [&](int f) {
      move_coordinate(job, cluster * job.features + f, add_move_lanes(lanes.data(), f),
                      add_move_lanes(lanes.data(), block_features), iteration);
    });
  }
};

template <class Real, class Space>
Launch prepare_quads(Workspace& workspace, const Space& space) {
  using Move = FcmMoveQuads<Real, Space>;
  const QuadShape<Real> shape(plan_of<Real>(workspace.problem()));
  const Clustering<Real> job = in_quads(workspace, shape);
  const auto parts =
      as_view<BufferView<Real*, Space>>(workspace.temporary<Real>("objective_parts", job.chunks));
  const auto chunk_teams = teams<quad_threads, resident_quads<Real>>(
      workspace, space, job.chunks, aligned_scratch_bytes<QuadStaged<Real>>(1));
  const auto centre_teams = teams<quad_threads, resident_moves>(workspace, space, job.clusters,
                                                                Move::Lanes::shmem_size());

  const auto sum_chunks = [=](int iteration) {
    Kokkos::parallel_for("fcm_quads_tuned", chunk_teams,
                         FcmQuadsTuned<Real, Space, false>{job, shape, parts, iteration});
  };
  const auto move = [=](int iteration) {
    Kokkos::parallel_for("fcm_move_quads", centre_teams, Move{job, iteration});
  };
  return iterate(workspace, space, job, parts, sum_chunks, move, [=] {
    Kokkos::parallel_for("fcm_quads_tuned", chunk_teams,
                         FcmQuadsTuned<Real, Space, true>{job, shape, parts, job.iterations});
  });
}

}  // namespace parity::fcm::kokkos
