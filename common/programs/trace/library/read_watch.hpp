// Sees which arrays a host kernel reads, by taking away access to their pages while it runs.
#pragma once

#include "programs/trace/library/allocation.hpp"

namespace parity::trace {

inline constexpr std::size_t most_watched = 64;

/// An array that has no page to itself is watched only if `may_share_pages`: a thread that blocks
/// signals, as MPI's and CUDA's do, could not touch the rest of such a page and live.
void begin_read_watch(const std::vector<AllocationPointer>& arrays, bool may_share_pages);

/// Gives access back, and the places in `arrays` of those whose first access was a read. It never
/// names one that was not read, but may miss one. Touches no heap memory until access is back.
std::vector<std::size_t> end_read_watch();

}  // namespace parity::trace
