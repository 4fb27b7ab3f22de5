// The tuned kernels, but for those that gain from what portable Kokkos lacks.
#include "native_cuda/qap/expert.hpp"
#include "native_cuda/qap/expert_crossover.cuh"
#include "native_cuda/qap/expert_evaluate.cuh"
#include "native_cuda/qap/tuned.cuh"

namespace parity::qap {

Launch cuda_expert(Workspace& workspace) {
  int device = 0;
  int most_shared_bytes = 0;
  check_cuda(cudaGetDevice(&device), "finding the device");
  check_cuda(
      cudaDeviceGetAttribute(&most_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
      "finding the size of shared memory");
  cudaStream_t stream = workspace.stream();
  const int multiprocessors = workspace.multiprocessors();
  Kernels kernels = tuned_kernels(workspace);
  kernels.crossover = [=](const Crossover& job) { expert::crossover(job, stream); };
  kernels.evaluate = [=, tuned = kernels.evaluate](const Evaluation& job) {
    if (!expert::takes(job, most_shared_bytes)) return tuned(job);
    expert::evaluate(job, multiprocessors, stream);
  };
  return prepare_stage(workspace, kernels);
}

}  // namespace parity::qap
