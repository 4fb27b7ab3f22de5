// Only for processors that have AVX2 and FMA.
#pragma once

#include "programs/trace/fingerprint.hpp"

namespace parity::trace::avx2 {

inline constexpr std::size_t piece_bytes = 4096;

std::uint64_t quick_hash(const void* data, std::size_t bytes);
Fingerprint fingerprint_of_piece(const char* data, std::uint32_t unset, std::uint32_t first_word);

}  // namespace parity::trace::avx2
