// Each tuned kernel has a header of its own.
#include "native_cuda/qap/evolve.cuh"
#include "native_cuda/qap/tuned.cuh"
#include "native_cuda/qap/tuned_crossover.cuh"
#include "native_cuda/qap/tuned_evaluate.cuh"
#include "native_cuda/qap/tuned_improve.cuh"
#include "native_cuda/qap/tuned_paired.cuh"
#include "native_cuda/qap/tuned_replace.cuh"
#include "native_cuda/qap/tuned_sliced.cuh"

namespace parity::qap {

Kernels tuned_kernels(const Workspace& workspace) {
  cudaStream_t stream = workspace.stream();
  const int multiprocessors = workspace.multiprocessors();
  Kernels kernels = evolve_kernels(stream);
  kernels.crossover = [=](const Crossover& job) { crossover_tuned(job, stream); };
  kernels.evaluate = [=](const Evaluation& job) {
    if (job.pair_flows != nullptr) return evaluate_paired(job, stream);
    if (job.sliced != nullptr) return evaluate_sliced(job, multiprocessors, stream);
    evaluate_tuned(job, stream);
  };
  kernels.replace = [=](const Replacement& job) { replace_tuned(job, stream); };
  kernels.improve = [=](const Improvement& job, Chance chance) {
    improve_tuned(job, chance, stream);
  };
  kernels.transposed_copies = true;
  return kernels;
}

Launch cuda_tuned(Workspace& workspace) {
  return prepare_stage(workspace, tuned_kernels(workspace));
}

}  // namespace parity::qap
