// The arguments of the fingerprint kernel.
#pragma once

#include "programs/trace/fingerprint.hpp"

namespace parity::trace {

inline constexpr const char* fingerprint_kernel_name = "parity_fingerprint";
inline constexpr unsigned block_threads = 256;
inline constexpr unsigned most_arrays = 32;
inline constexpr unsigned most_blocks = 512;  ///< for one array
inline constexpr unsigned ring_slots = 8192;

/// A fingerprint in host memory. `ticket` is written last.
struct Slot {
  Fingerprint contents;
  std::uint64_t ticket;
};

/// The arrays of one launch. Array i has the blocks from `first_block[i]` to `first_block[i + 1]`,
/// and each block leaves one part.
struct Batch {
  std::uint64_t parts;
  std::uint64_t first_ticket;
  unsigned arrays;
  unsigned first_block[most_arrays + 1];
};

/// A launch also adds up the parts of the one before it, with one more block for each array. So no
/// block waits for another, and the sums are taken in a fixed order.
struct FingerprintArguments {
  Batch batch;
  Batch previous;
  std::uint64_t ring;
  std::uint32_t unset;
  std::uint64_t data[most_arrays];
  std::uint64_t bytes[most_arrays];
};

}  // namespace parity::trace
