// The two small kernels of `evolve` that both variants use.
#pragma once

#include "kokkos/queue.hpp"
#include "qap/draws.hpp"

namespace parity::qap {

inline constexpr int block_size = 128;

/// Calls `work(individual)` for each of the team's individuals.
template <class Member, class Work>
KOKKOS_INLINE_FUNCTION void for_own_individuals(const Member& team, const Sizes& sizes,
                                                const Work& work) {
  const std::int64_t first = std::int64_t{team.league_rank()} * block_size;
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows_from(sizes, first, block_size)),
                       [&](int row) { work(first + row); });
}

template <class Space>
struct DrawKernel {
  Draw job;
  Chance chance;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    for_own_individuals(team, job, [&](std::int64_t own) { draw_for(job, chance, own); });
  }
};

template <class Space>
struct SelectKernel {
  using Leaders = ScratchView<std::int64_t*, Space>;

  Selection job;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Leaders leaders(team.team_scratch(0), block_size);

    // Find the cheapest of every 128th individual.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{block_size}), [&](int thread) {
      std::int64_t leader = 0;
      for (std::int64_t other = thread; other < job.individuals; other += block_size) {
        if (precedes(job.cost, other, leader)) leader = other;
      }
      leaders(thread) = leader;
    });
    team.team_barrier();

    // Copy out the cheapest of those.
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      std::int64_t leader = 0;
      for (int thread = 0; thread < block_size; ++thread) {
        if (precedes(job.cost, leaders(thread), leader)) leader = leaders(thread);
      }
      for (int j = 0; j < job.n; ++j) job.best_permutation[j] = job.population[leader * job.n + j];
      *job.best_cost = job.cost[leader];
    });
  }
};

/// Kernels with only `draw` and `select` filled in.
template <class Space>
Kernels evolve_kernels(const Queue<Space>& queue) {
  Kernels kernels;
  kernels.draw = [=](const Draw& job, Chance chance) {
    Kokkos::parallel_for("qap_draw", queue.policy(tiles_of(job, block_size), block_size),
                         DrawKernel<Space>{job, chance});
  };
  kernels.select = [=](const Selection& job) {
    auto policy = queue.policy(1, block_size);
    policy.set_scratch_size(0,
                            Kokkos::PerTeam(SelectKernel<Space>::Leaders::shmem_size(block_size)));
    Kokkos::parallel_for("qap_select", policy, SelectKernel<Space>{job});
  };
  return kernels;
}

}  // namespace parity::qap
