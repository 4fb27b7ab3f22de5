// Each tuned kernel has a header of its own.
#include "native_cuda/qap/evolve.cuh"
#include "native_cuda/qap/tuned.cuh"
#include "native_cuda/qap/tuned_crossover.cuh"
#include "native_cuda/qap/tuned_evaluate.cuh"
#include "native_cuda/qap/tuned_improve.cuh"
#include "native_cuda/qap/tuned_replace.cuh"

namespace parity::qap {

Kernels tuned_kernels(cudaStream_t stream) {
  Kernels kernels = evolve_kernels(stream);
  kernels.crossover = [=](const Crossover& job) { crossover_tuned(job, stream); };
  kernels.evaluate = [=](const Evaluation& job) { evaluate_tuned(job, stream); };
  kernels.replace = [=](const Replacement& job) { replace_tuned(job, stream); };
  kernels.improve = [=](const Improvement& job, Chance chance) {
    improve_tuned(job, chance, stream);
  };
  kernels.transposed_copies = true;
  return kernels;
}

Launch cuda_tuned(Workspace& workspace) {
  return prepare_stage(workspace, tuned_kernels(workspace.stream()));
}

}  // namespace parity::qap
