// What both variants of stage=cluster share: the last tree of each sum, and the move of the centres
// with its stop flag.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/fcm/clustering.hpp"

namespace parity::fcm::kokkos {

/// The sum of the first `used` of `width` lanes, for every thread.
template <int width, class Space, class Real>
KOKKOS_INLINE_FUNCTION Real tree_sum(const Team<Space>& team, Real* lanes, int used) {
  // Halve the lanes until one is left. The pairs depend on no launch shape.
  team.team_barrier();
  for (int half = width / 2; half > 0; half /= 2) {
    if (half >= used) continue;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, half),
                         [&](int lane) { lanes[lane] += lanes[lane + half]; });
    team.team_barrier();
  }
  return lanes[0];
}

template <class Space, class Real>
KOKKOS_INLINE_FUNCTION Real column_sum(const Team<Space>& team, const Real* values,
                                       std::int64_t count, Real* lanes) {
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tree_lanes), [&](int lane) {
    Real sum = 0;
    for (std::int64_t i = lane; i < count; i += tree_lanes) sum += values[i];
    lanes[lane] = sum;
  });
  return tree_sum<tree_lanes, Space>(team, lanes,
                                     static_cast<int>(smaller<std::int64_t>(count, tree_lanes)));
}

template <class Real>
struct FcmBegin {
  Clustering<Real> job;

  KOKKOS_FUNCTION void operator()(int i) const {
    if (i < job.clusters * job.features) job.centres[i] = job.previous_centres[i] = job.start[i];
    if (i <= job.iterations) job.running[i] = i == 0 || i == job.iterations ? 1 : 0;
    if (i == 0) *job.iterations_done = 0;
  }
};

template <class Real>
KOKKOS_INLINE_FUNCTION void move_coordinate(const Clustering<Real>& job, int coordinate,
                                            Real moment, Real weight, int iteration) {
  // Move the centre. Any coordinate that moves far enough lets the next iteration run.
  const Real before = job.centres[coordinate];
  const Real after = weight > 0 ? moment / weight : before;
  job.previous_centres[coordinate] = before;
  job.centres[coordinate] = after;
  if (std::fabs(after - before) > job.threshold) {
    Kokkos::atomic_exchange(&job.running[iteration + 1], 1);
  }
  if (coordinate == 0) *job.iterations_done = iteration + 1;
}

/// One team for each coordinate of each centre.
template <class Real, class Space>
struct FcmMove {
  using Lanes = ScratchView<Real[2][tree_lanes], Space>;

  Clustering<Real> job;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Lanes lanes(team.team_scratch(0));
    if (job.running[iteration] == 0) return;
    const int coordinate = team.league_rank();
    const int k = coordinate / job.features;
    const int f = coordinate % job.features;
    const Real* moments = job.partials_of(k, f);
    const Real* weights = job.partials_of(k, job.features);

    // Add each lane's chunks, for the moment and for the weight.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tree_lanes), [&](int thread) {
      Real moment = 0;
      Real weight = 0;
      for (int chunk = thread; chunk < job.chunks; chunk += tree_lanes) {
        moment += moments[chunk];
        weight += weights[chunk];
      }
      lanes(0, thread) = moment;
      lanes(1, thread) = weight;
    });
    team.team_barrier();

    // Add each branch of the two trees.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 2 * move_branches), [&](int thread) {
      Real* branch = &lanes(thread / move_branches, thread % move_branches);
      *branch = halving_sum<tree_lanes / move_branches, move_branches>(branch);
    });
    team.team_barrier();

    // Add the branches.
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      move_coordinate(job, coordinate, halving_sum<move_branches>(&lanes(0, 0)),
                      halving_sum<move_branches>(&lanes(1, 0)), iteration);
    });
  }
};

template <class Real, class Space>
struct FcmObjective {
  using Lanes = ScratchView<Real[tree_lanes], Space>;

  BufferView<const Real*, Space> parts;
  Real* objective;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Lanes lanes(team.team_scratch(0));
    const Real sum = column_sum<Space>(team, parts.data(), parts.extent(0), lanes.data());
    Kokkos::single(Kokkos::PerTeam(team), [&] { *objective = sum; });
  }
};

/// Enqueues every iteration; those after the stop return at once, so the host never waits.
/// `sum_chunks(iteration)` fills `partials`, `move(iteration)` the centres, and `finish()` the
/// memberships and `objective_parts`.
template <class Real, class Space, class SumChunks, class Move, class Finish>
Launch iterate(const Workspace& workspace, const Space& space, const Clustering<Real>& job,
               const BufferView<Real*, Space>& objective_parts, const SumChunks& sum_chunks,
               const Move& move, const Finish& finish) {
  using Objective = FcmObjective<Real, Space>;
  const int coordinates = job.clusters * job.features;
  const Kokkos::RangePolicy<Space> begin(space, 0, coordinates + job.iterations);
  const auto total = teams<tree_lanes>(workspace, space, 1, Objective::Lanes::shmem_size());

  return [=] {
    Kokkos::parallel_for("fcm_begin", begin, FcmBegin<Real>{job});
    for (int iteration = 0; iteration < job.iterations; ++iteration) {
      if (job.rows > 0) sum_chunks(iteration);
      move(iteration);
    }
    if (job.rows > 0) finish();
    Kokkos::parallel_for("fcm_objective", total, Objective{objective_parts, job.objective});
  };
}

/// The same, with `FcmMove`, whose launch bounds ask for `resident` teams.
template <int resident = 0, class Real, class Space, class SumChunks, class Finish>
Launch iterate(const Workspace& workspace, const Space& space, const Clustering<Real>& job,
               const BufferView<Real*, Space>& objective_parts, const SumChunks& sum_chunks,
               const Finish& finish) {
  using Move = FcmMove<Real, Space>;
  const auto coordinate_teams = teams<tree_lanes, resident>(
      workspace, space, job.clusters * job.features, Move::Lanes::shmem_size());
  const auto move = [=](int iteration) {
    Kokkos::parallel_for("fcm_move", coordinate_teams, Move{job, iteration});
  };
  return iterate(workspace, space, job, objective_parts, sum_chunks, move, finish);
}

}  // namespace parity::fcm::kokkos
