// A pool is one allocation that holds several arrays. A first run notes the addresses inside each
// allocation that kernels and copies are given, and a later one may be told to cut it there.
#pragma once

#include "programs/trace/library/recorder.hpp"

namespace parity::trace {

void note_address(Recorder& recorder, Allocation& array, std::uintptr_t address);

/// If `whole` is to be cut, it becomes its own first piece, and the others join it in
/// `allocations`.
void cut_if_asked(Recorder& recorder, const AllocationPointer& whole, Allocations& allocations);

/// Those that overlap so many bytes from an address, or hold it.
std::vector<AllocationPointer> allocations_over(const Allocations& allocations,
                                                std::uintptr_t address, std::size_t bytes);

/// With the array itself.
inline std::vector<AllocationPointer> pieces_beside(const Allocations& allocations,
                                                    const Allocation& array) {
  return allocations_over(allocations, array.pool_bytes > 0 ? array.pool : array.data,
                          array.pool_bytes);
}

}  // namespace parity::trace
