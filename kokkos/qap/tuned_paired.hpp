// Evaluation of the shortest rows, two to a thread. pairs.hpp has the layout.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/qap/pairs.hpp"

namespace parity::qap {

template <int n, class Space>
struct EvaluatePaired {
  static constexpr int threads = PairedShape::threads;
  using Tile = Threads<Space, threads>;

  Evaluation job;
  PairedFlows<n> flows;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    PairTable<n>& table = aligned_scratch<PairTable<n>>(team, 1)(0);
    const unsigned first = static_cast<unsigned>(team.league_rank()) * PairedShape::individuals;

    // Stage the table while the genes arrive.
    OwnGenes<n> genes[Tile::most_owned];
    Tile::each(team, [&](unsigned thread, int own) {
      const auto share = PairTable<n>::load_share(job, thread);
      genes[own] = load_own_genes<n>(job, first + thread);
      table.stage(share, thread);
    });
    team.team_barrier();

    // Add each individual's terms. The test also keeps all use of the genes after the barrier.
    Tile::each(team, [&](unsigned thread, int own) {
      if (first + thread >= job.individuals) return;
      add_pairs(job, flows, table, genes[own], team.league_rank(), thread);
    });
  }
};

template <class Space>
void evaluate_paired(const Evaluation& job, const Workspace& workspace, const Space& space) {
  // Without the hint, a functor of 512 bytes or more goes through constant memory.
  using AsArgument = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
  const int league = tiles_of(job, PairedShape::individuals);
  with_paired_genes(job.n, [&](auto genes) {
    constexpr int n = decltype(genes)::value;
    const auto policy = teams<PairedShape::threads, PairedShape::resident, AsArgument>(
        workspace, space, league, aligned_scratch_bytes<PairTable<n>>(1));
    Kokkos::parallel_for("qap_evaluate_paired", policy,
                         EvaluatePaired<n, Space>{job, PairedFlows<n>(job.pair_flows)});
  });
}

}  // namespace parity::qap
