// Each tuned kernel has a header of its own.
#include "kokkos/qap/evolve.hpp"
#include "kokkos/qap/tuned_crossover.hpp"
#include "kokkos/qap/tuned_evaluate.hpp"
#include "kokkos/qap/tuned_improve.hpp"
#include "kokkos/qap/tuned_paired.hpp"
#include "kokkos/qap/tuned_replace.hpp"
#include "kokkos/qap/tuned_sliced.hpp"

namespace parity::qap {

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    Kernels kernels = evolve_kernels(space);
    kernels.crossover = [&workspace, space](const Crossover& job) {
      crossover_tuned(job, workspace, space);
    };
    kernels.evaluate = [&workspace, space](const Evaluation& job) {
      if (job.pair_flows != nullptr) return evaluate_paired(job, workspace, space);
      if (job.sliced != nullptr) return evaluate_sliced(job, workspace, space);
      evaluate_tuned(job, workspace, space);
    };
    kernels.replace = [&workspace, space](const Replacement& job) {
      replace_tuned(job, workspace, space);
    };
    kernels.improve = [&workspace, space](const Improvement& job, Chance chance) {
      improve_tuned(job, chance, workspace, space);
    };
    kernels.transposed_copies = true;
    return prepare_stage(workspace, kernels);
  });
}

}  // namespace parity::qap
