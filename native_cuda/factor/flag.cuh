// The search's flag. It guards no other data, so every access is relaxed.
#pragma once

#include <cuda/atomic>

#include "factor/contract.hpp"

namespace parity::factor {

using Flag = cuda::atomic_ref<Number, cuda::thread_scope_device>;

/// The compiler may move a plain load out of a loop, and the L1 cache may serve it stale.
__device__ inline Number read_flag(Number& flag) {
  return Flag(flag).load(cuda::memory_order_relaxed);
}

__device__ inline void lower_flag(Number& flag, Number divisor) {
  Flag(flag).fetch_min(divisor, cuda::memory_order_relaxed);
}

}  // namespace parity::factor
