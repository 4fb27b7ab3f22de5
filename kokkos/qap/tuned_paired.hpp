// Evaluation of the shortest rows, a thread to each. pairs.hpp has the layout.
#pragma once

#include "kokkos/threads.hpp"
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
    const unsigned first = static_cast<unsigned>(team.league_rank()) * threads;

    // Stage the table while the genes arrive.
    Kept<GeneWords<n>, Space, threads> genes;
    Tile::each(team, [&](unsigned thread) {
      const auto share = PairTable<n>::load_share(job, thread);
      genes[thread] = load_genes<n>(job, first + thread);
      table.stage(share, thread);
    });
    team.team_barrier();

    // Add each individual's terms.
    Tile::each(team, [&](unsigned thread) {
      if (first + thread >= job.individuals) return;
      job.cost[first + thread] =
          add_pairs(genes[thread], flows, team.league_rank(), table, thread % banks) -
          job.bias_excess;
    });
  }
};

template <class Space>
void evaluate_paired(const Evaluation& job, const Workspace& workspace, const Space& space) {
  // Without the hint, a functor of 512 bytes or more goes through constant memory.
  using AsArgument = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
  // The CUDA twin stays within these registers unasked.
  constexpr int resident = most_resident_threads / PairedShape::threads;
  const int league = tiles_of(job, PairedShape::threads);
  with_paired_genes(job.n, [&](auto genes) {
    constexpr int n = decltype(genes)::value;
    const auto policy = teams<PairedShape::threads, resident, AsArgument>(
        workspace, space, league, aligned_scratch_bytes<PairTable<n>>(1));
    Kokkos::parallel_for("qap_evaluate_paired", policy,
                         EvaluatePaired<n, Space>{job, PairedFlows<n>(job.pair_flows)});
  });
}

}  // namespace parity::qap
