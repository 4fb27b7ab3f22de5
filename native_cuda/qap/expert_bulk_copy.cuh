// Copies of whole chunks between device and shared memory, for a block of one warp. From sm_90 one
// thread hands a copy to the tensor memory accelerator; before it, all threads share the work.
#pragma once

#include <cuda_runtime.h>

#include "scenarios/qap/tiles.hpp"

namespace parity::qap::expert {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// `arrival` is a word of shared memory, which `wait_for_load` must be given too.
__device__ inline void start_load(Chunk* to, const Chunk* from, int chunks,
                                  [[maybe_unused]] std::uint64_t* arrival) {
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x != 0) return;
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;\n"
      "fence.proxy.async.shared::cta;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(arrival)),
      "r"(chunks * chunk_bytes)
      : "memory");
  if (chunks == 0) return;
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(to)),
      "l"(from), "r"(chunks * chunk_bytes), "r"(shared_address(arrival))
      : "memory");
#else
  for (int chunk = threadIdx.x; chunk < chunks; chunk += warpSize) to[chunk] = from[chunk];
#endif
}

/// Ends as a barrier does: each thread sees what all have written.
__device__ inline void wait_for_load([[maybe_unused]] std::uint64_t* arrival) {
  __syncwarp();
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;\n"
      "@!done bra again; }" ::"r"(shared_address(arrival))
      : "memory");
#endif
}

/// Begins as a barrier does.
__device__ inline void store(Chunk* to, const Chunk* from, int chunks) {
#if __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
  __syncwarp();
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x != 0 || chunks == 0) return;
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;\n"
      "cp.async.bulk.commit_group;\n"
      "cp.async.bulk.wait_group.read 0;" ::"l"(to),
      "r"(shared_address(from)), "r"(chunks * chunk_bytes)
      : "memory");
#else
  for (int chunk = threadIdx.x; chunk < chunks; chunk += warpSize) to[chunk] = from[chunk];
#endif
}

}  // namespace parity::qap::expert
