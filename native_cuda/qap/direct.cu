// One thread per individual, looping over its genes in global memory.
#include "native_cuda/qap/evolve.cuh"

namespace parity::qap {
namespace {

__global__ void qap_crossover_direct(Crossover job) {
  const std::int64_t individual = own_individual();
  if (individual >= job.individuals) return;
  const std::int64_t mate = individual / job.island * job.island + job.mate[individual];
  Gene* child = job.child + individual * job.n;

  // Copy the parent, then search for each gene that the mate asks for.
  for (int j = 0; j < job.n; ++j) child[j] = job.population[individual * job.n + j];
  for (int swap = 0; swap < job.swaps; ++swap) {
    const int place = job.position[swap * job.individuals + individual];
    const Gene wanted = job.population[mate * job.n + place];
    int from = 0;
    while (from < job.n - 1 && child[from] != wanted) ++from;
    exchange(child, place, from);
  }
}

__global__ void qap_evaluate_direct(Evaluation job) {
  const std::int64_t individual = own_individual();
  if (individual >= job.individuals) return;
  const Gene* p = job.population + individual * job.n;

  // Sum over both matrices.
  Cost cost = 0;
  for (int i = 0; i < job.n; ++i) {
    for (int j = 0; j < job.n; ++j) {
      cost += Cost{job.flow[i * job.n + j]} * job.distance[p[i] * job.n + p[j]];
    }
  }
  job.cost[individual] = cost;
}

__global__ void qap_replace_direct(Replacement job) {
  const std::int64_t individual = own_individual();
  if (individual >= job.individuals) return;

  // Copy a winning child over its parent.
  if (!child_wins(job.child_cost[individual], job.cost[individual])) return;
  job.cost[individual] = job.child_cost[individual];
  for (int j = 0; j < job.n; ++j) {
    job.population[individual * job.n + j] = job.child[individual * job.n + j];
  }
}

__global__ void qap_improve_direct(Improvement job, Chance chance) {
  const std::int64_t individual = own_individual();
  if (individual >= job.individuals) return;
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
}

/// A function that launches `kernel` with one thread per individual.
template <class Job, class... Rest>
auto launcher(const char* name, void (*kernel)(Job, Rest...), cudaStream_t stream) {
  return [=](const Job& job, Rest... rest) {
    kernel<<<tiles_of(job, block_size), block_size, 0, stream>>>(job, rest...);
    check_launch(name);
  };
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  cudaStream_t stream = workspace.stream();
  Kernels kernels = evolve_kernels(stream);
  kernels.crossover = launcher("qap_crossover_direct", qap_crossover_direct, stream);
  kernels.evaluate = launcher("qap_evaluate_direct", qap_evaluate_direct, stream);
  kernels.replace = launcher("qap_replace_direct", qap_replace_direct, stream);
  kernels.improve = launcher("qap_improve_direct", qap_improve_direct, stream);
  return prepare_stage(workspace, kernels);
}

}  // namespace parity::qap
