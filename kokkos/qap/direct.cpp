// One thread per individual, looping over its genes in global memory.
#include "kokkos/qap/evolve.hpp"

namespace parity::qap {
namespace {

template <class Space>
void qap_crossover_direct(const Space& space, const Crossover& job) {
  const BufferView<const Gene**, Space> population(job.population, job.individuals, job.n);
  const BufferView<const std::int32_t*, Space> mates(job.mate, job.individuals);
  const BufferView<const std::int32_t**, Space> position(job.position, job.swaps, job.individuals);
  const BufferView<Gene**, Space> children(job.child, job.individuals, job.n);
  const auto kernel = KOKKOS_LAMBDA(std::int64_t individual) {
    const std::int64_t mate = individual / job.island * job.island + mates(individual);
    const auto child = Kokkos::subview(children, individual, Kokkos::ALL);

    // Copy the parent, then search for each gene that the mate asks for.
    for (int j = 0; j < job.n; ++j) child(j) = population(individual, j);
    for (int swap = 0; swap < job.swaps; ++swap) {
      const int place = position(swap, individual);
      const Gene wanted = population(mate, place);
      int from = 0;
      while (from < job.n - 1 && child(from) != wanted) ++from;
      exchange(child.data(), place, from);
    }
  };
  Kokkos::parallel_for("qap_crossover_direct", individuals_of(space, job), kernel);
}

template <class Space>
void qap_evaluate_direct(const Space& space, const Evaluation& job) {
  const BufferView<const std::int32_t**, Space> flow(job.flow, job.n, job.n);
  const BufferView<const std::int32_t**, Space> distance(job.distance, job.n, job.n);
  const BufferView<const Gene**, Space> population(job.population, job.individuals, job.n);
  const BufferView<Cost*, Space> costs(job.cost, job.individuals);
  const auto kernel = KOKKOS_LAMBDA(std::int64_t individual) {
    const auto p = Kokkos::subview(population, individual, Kokkos::ALL);

    // Sum over both matrices.
    Cost cost = 0;
    for (int i = 0; i < job.n; ++i) {
      for (int j = 0; j < job.n; ++j) {
        // Kokkos 5 finds an offset in the indices' type, and a gene's would wrap at 256.
        cost += Cost{flow(i, j)} * distance(int{p(i)}, int{p(j)});
      }
    }
    costs(individual) = cost;
  };
  Kokkos::parallel_for("qap_evaluate_direct", individuals_of(space, job), kernel);
}

template <class Space>
void qap_replace_direct(const Space& space, const Replacement& job) {
  const BufferView<const Gene**, Space> child(job.child, job.individuals, job.n);
  const BufferView<const Cost*, Space> child_cost(job.child_cost, job.individuals);
  const BufferView<Gene**, Space> population(job.population, job.individuals, job.n);
  const BufferView<Cost*, Space> cost(job.cost, job.individuals);
  const auto kernel = KOKKOS_LAMBDA(std::int64_t individual) {
    // Copy a winning child over its parent.
    if (!child_wins(child_cost(individual), cost(individual))) return;
    cost(individual) = child_cost(individual);
    for (int j = 0; j < job.n; ++j) population(individual, j) = child(individual, j);
  };
  Kokkos::parallel_for("qap_replace_direct", individuals_of(space, job), kernel);
}

template <class Space>
void qap_improve_direct(const Space& space, const Improvement& job, Chance chance) {
  const auto kernel = KOKKOS_LAMBDA(std::int64_t individual) {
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
  };
  Kokkos::parallel_for("qap_improve_direct", individuals_of(space, job), kernel);
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    Kernels kernels = evolve_kernels(space);
    kernels.crossover = [=](const Crossover& job) { qap_crossover_direct(space, job); };
    kernels.evaluate = [=](const Evaluation& job) { qap_evaluate_direct(space, job); };
    kernels.replace = [=](const Replacement& job) { qap_replace_direct(space, job); };
    kernels.improve = [=](const Improvement& job, Chance chance) {
      qap_improve_direct(space, job, chance);
    };
    return prepare_stage(workspace, kernels);
  });
}

}  // namespace parity::qap
