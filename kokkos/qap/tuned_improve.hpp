// Mutation and local search with one team to a child, and one thread to each exchange it tries.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/qap/draws.hpp"

namespace parity::qap {

// Without a count of teams, nvcc saves registers and leaves few of the loop's loads in flight.
inline constexpr int resident_improvements = 4;

template <class Space>
struct ImproveTuned {
  using Changes = ScratchView<Cost[most_genes], Space>;
  using Genes = ScratchView<Gene[most_genes], Space>;

  Improvement job;
  Chance chance;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Changes changes(team.team_scratch(0));
    const Genes genes(team.team_scratch(0));
    Gene* child = job.child + std::int64_t{team.league_rank()} * job.n;

    // Stage the child and mutate it.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, job.n), [&](int j) { genes(j) = child[j]; });
    team.team_barrier();
    if (team.team_rank() == 0) mutate(job, chance, team.league_rank(), genes.data());
    team.team_barrier();

    int place = search_start(job, chance, team.league_rank());
    for (int move = 0; move < job.moves; ++move, place = (place + 1) % job.n) {
      // Price every exchange with this place. Neighbouring threads read within one matrix row.
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, job.n), [&](int other) {
        changes(other) = exchange_change(row_major(job), genes.data(), job.n, place, other);
      });
      team.team_barrier();

      // Make the best one, if it lowers the cost.
      if (team.team_rank() == 0) {
        int best = place;
        Cost least = 0;
        for (int other = 0; other < job.n; ++other) {
          if (changes(other) < least) {
            best = other;
            least = changes(other);
          }
        }
        exchange(genes.data(), place, best);
      }
      team.team_barrier();
    }
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, job.n), [&](int j) { child[j] = genes(j); });
  }
};

template <class Space>
void improve_tuned(const Improvement& job, Chance chance, const Workspace& workspace,
                   const Space& space) {
  using Kernel = ImproveTuned<Space>;
  const auto policy = teams<most_genes, resident_improvements>(
      workspace, space, tiles_of(job, 1),
      Kernel::Changes::shmem_size() + Kernel::Genes::shmem_size(), divide_up(job.n, 32) * 32);
  Kokkos::parallel_for("qap_improve_tuned", policy, Kernel{job, chance});
}

}  // namespace parity::qap
