#pragma once

#include <atomic>

namespace parity {

/// While there is one, Kokkos is the harness's to start and stop.
extern std::atomic<int> live_workspaces;

}  // namespace parity
