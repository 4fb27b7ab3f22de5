// The search's flag. The compiler may move a plain load of it out of a loop, and the L1 cache may
// serve one stale. It guards no other data, so every access is relaxed.
#pragma once

#include <cuda/atomic>

#include "scenarios/factor/contract.hpp"

namespace parity::factor {

using Flag = cuda::atomic_ref<Number, cuda::thread_scope_device>;

/// For every thread. It is the load that Kokkos can also make, and as cheap if it is made seldom.
__device__ inline Number poll_flag(const volatile Number& flag) { return flag; }

/// For one thread of a block.
__device__ inline Number read_flag(Number& flag) {
  return Flag(flag).load(cuda::memory_order_relaxed);
}

__device__ inline void lower_flag(Number& flag, Number divisor) {
  Flag(flag).fetch_min(divisor, cuda::memory_order_relaxed);
}

}  // namespace parity::factor
