// Each tuned kernel has a header of its own.
#include "kokkos/qap/evolve.hpp"
#include "kokkos/qap/tuned_crossover.hpp"
#include "kokkos/qap/tuned_evaluate.hpp"
#include "kokkos/qap/tuned_improve.hpp"
#include "kokkos/qap/tuned_replace.hpp"

namespace parity::qap {

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    const auto queue = queue_of(workspace, space);
    Kernels kernels = evolve_kernels(space);
    kernels.crossover = [=](const Crossover& job) { crossover_tuned(job, queue); };
    kernels.evaluate = [=](const Evaluation& job) { evaluate_tuned(job, queue); };
    kernels.replace = [=](const Replacement& job) { replace_tuned(job, queue); };
    kernels.improve = [=](const Improvement& job, Chance chance) {
      improve_tuned(job, chance, queue);
    };
    kernels.transposed_copies = true;
    return prepare_stage(workspace, kernels);
  });
}

}  // namespace parity::qap
