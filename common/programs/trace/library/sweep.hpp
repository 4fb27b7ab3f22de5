// Reads host memory as fast as the processor allows.
#pragma once

#include <functional>

#include "programs/trace/fingerprint.hpp"

namespace parity::trace {

/// Tells whether host memory has changed, far faster than a fingerprint.
std::uint64_t quick_hash(const void* data, std::size_t bytes);

/// As `fingerprint_of`, but for the sums' last bits.
Fingerprint quick_fingerprint(const char* data, std::size_t bytes, std::uint32_t unset,
                              std::size_t first_word = 0);

/// Calls `work` for each number below `count`, on the program's OpenMP threads if `in_parallel`.
void for_each_chunk(std::size_t count, bool in_parallel,
                    const std::function<void(std::size_t)>& work);

}  // namespace parity::trace
