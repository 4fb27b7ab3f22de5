// The search's flag. The compiler may move a plain load of it out of a loop, and the L1 cache may
// serve one stale. Kokkos::atomic_load is missing from 3.4, and on a GPU it is a compare-and-swap
// until 5.2.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/factor/contract.hpp"

namespace parity::factor {

/// For every thread.
KOKKOS_INLINE_FUNCTION Number poll_flag(const volatile Number& flag) { return flag; }

/// For one thread of a team. It is an atomic read in every Kokkos version.
KOKKOS_INLINE_FUNCTION Number read_flag(Number& flag) {
  return Kokkos::atomic_fetch_or(&flag, Number{0});
}

KOKKOS_INLINE_FUNCTION void lower_flag(Number& flag, Number divisor) {
  Kokkos::atomic_fetch_min(&flag, divisor);
}

}  // namespace parity::factor
