#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>

namespace parity::trace {

/// Tells whether host memory has changed, far faster than a fingerprint.
inline std::uint64_t quick_hash(const void* data, std::size_t bytes) {
  return XXH3_64bits(data, bytes);
}

}  // namespace parity::trace
