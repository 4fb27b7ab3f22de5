// One thread per individual, looping over its genes in global memory.
#include "kokkos/qap/evolve.hpp"

namespace parity::qap {
namespace {

template <class Space, class T>
KOKKOS_INLINE_FUNCTION BufferView<T**, Space> rows_view(T* data, std::int64_t rows,
                                                        std::int64_t columns) {
  return BufferView<T**, Space>(data, rows, columns);
}

template <class Space>
struct CrossoverDirect {
  Crossover job;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const auto population = rows_view<Space>(job.population, job.individuals, job.n);
    const auto position = rows_view<Space>(job.position, job.swaps, job.individuals);
    const auto child = rows_view<Space>(job.child, job.individuals, job.n);
    for_own_individuals(team, job, [&](std::int64_t individual) {
      const std::int64_t mate = individual / job.island * job.island + job.mate[individual];

      // Copy the parent, then search for each gene that the mate asks for.
      for (int j = 0; j < job.n; ++j) child(individual, j) = population(individual, j);
      for (int swap = 0; swap < job.swaps; ++swap) {
        const int place = position(swap, individual);
        const Gene wanted = population(mate, place);
        int from = 0;
        while (from < job.n - 1 && child(individual, from) != wanted) ++from;
        exchange(&child(individual, 0), place, from);
      }
    });
  }
};

template <class Space>
struct EvaluateDirect {
  Evaluation job;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const auto flow = rows_view<Space>(job.flow, job.n, job.n);
    const auto distance = rows_view<Space>(job.distance, job.n, job.n);
    const auto p = rows_view<Space>(job.population, job.individuals, job.n);
    for_own_individuals(team, job, [&](std::int64_t individual) {
      // Sum over both matrices.
      Cost cost = 0;
      for (int i = 0; i < job.n; ++i) {
        for (int j = 0; j < job.n; ++j) {
          // Kokkos 5 finds an offset in the indices' type, and a gene's would wrap at 256.
          cost += Cost{flow(i, j)} * distance(int{p(individual, i)}, int{p(individual, j)});
        }
      }
      job.cost[individual] = cost;
    });
  }
};

template <class Space>
struct ReplaceDirect {
  Replacement job;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const auto population = rows_view<Space>(job.population, job.individuals, job.n);
    const auto child = rows_view<Space>(job.child, job.individuals, job.n);
    for_own_individuals(team, job, [&](std::int64_t individual) {
      // Copy a winning child over its parent.
      if (!child_wins(job.child_cost[individual], job.cost[individual])) return;
      job.cost[individual] = job.child_cost[individual];
      for (int j = 0; j < job.n; ++j) population(individual, j) = child(individual, j);
    });
  }
};

template <class Space>
struct ImproveDirect {
  Improvement job;
  Chance chance;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    for_own_individuals(team, job, [&](std::int64_t individual) {
      Gene* genes = job.child + individual * job.n;

      // Mutate, then make the best exchange with each place in turn.
      mutate(job, chance, individual, genes);
      int place = search_start(job, chance, individual);
      for (int move = 0; move < job.moves; ++move, place = (place + 1) % job.n) {
        int best = place;
        Cost best_change = 0;
        for (int other = 0; other < job.n; ++other) {
          const Cost change = exchange_change(job.instance, genes, job.n, place, other);
          if (change < best_change) {
            best = other;
            best_change = change;
          }
        }
        exchange(genes, place, best);
      }
    });
  }
};

/// A function that launches `Kernel` with one thread per individual.
template <template <class> class Kernel, class Space>
auto launcher(const char* label, const Queue<Space>& queue) {
  return [=](const auto& job, auto... rest) {
    Kokkos::parallel_for(label, queue.policy(tiles_of(job, block_size), block_size),
                         Kernel<Space>{job, rest...});
  };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    const auto queue = queue_of(workspace, space);
    Kernels kernels = evolve_kernels(queue);
    kernels.crossover = launcher<CrossoverDirect>("qap_crossover_direct", queue);
    kernels.evaluate = launcher<EvaluateDirect>("qap_evaluate_direct", queue);
    kernels.replace = launcher<ReplaceDirect>("qap_replace_direct", queue);
    kernels.improve = launcher<ImproveDirect>("qap_improve_direct", queue);
    return prepare_stage(workspace, kernels);
  });
}

}  // namespace parity::qap
