// Built into a fat binary that the library loads through the driver, so it needs no CUDA runtime.
#include "programs/trace/library/cuda/batch.hpp"

// NOLINTBEGIN(performance-no-int-to-ptr): the driver gives addresses as integers.
namespace parity::trace {
namespace {

constexpr unsigned warp_threads = 32;
constexpr unsigned block_warps = block_threads / warp_threads;

/// Adds up the first `lanes` of a warp in its lane 0.
template <unsigned lanes>
__device__ __forceinline__ void add_across(Fingerprint& print) {
  constexpr unsigned words = sizeof(Fingerprint) / 4;
#pragma unroll
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
    std::uint32_t bits[words];
    memcpy(bits, &print, sizeof(print));
#pragma unroll
    for (std::uint32_t& word : bits) word = __shfl_down_sync(~0U, word, distance);
    Fingerprint other;
    memcpy(&other, bits, sizeof(other));
    add_part(print, other);
  }
}

/// Leaves the block's total in thread 0.
__device__ __forceinline__ void add_across_block(Fingerprint& print) {
  __shared__ Fingerprint warps[block_warps];
  add_across<warp_threads>(print);
  if (threadIdx.x % warp_threads == 0) warps[threadIdx.x / warp_threads] = print;
  __syncthreads();
  if (threadIdx.x >= warp_threads) return;
  print = warps[threadIdx.x % block_warps];
  add_across<block_warps>(print);
}

/// A word that is cut short, or that belongs to a variable with no alignment.
__device__ std::uint64_t load_bytes(std::uint64_t address, unsigned count) {
  std::uint64_t word = 0;
  for (unsigned i = 0; i < count; ++i) {
    word |= std::uint64_t{reinterpret_cast<const unsigned char*>(address)[i]} << (8 * i);
  }
  return word;
}

__device__ __forceinline__ void add_share(Fingerprint& print, std::uint64_t data,
                                          std::uint64_t bytes, unsigned block, unsigned blocks,
                                          std::uint32_t unset) {
  constexpr unsigned in_flight = 4;
  const auto* words = reinterpret_cast<const std::uint64_t*>(data);
  const std::uint64_t count = data % 8 == 0 ? bytes / 8 : 0;
  const std::uint64_t stride = std::uint64_t{blocks} * in_flight * block_threads;
  for (std::uint64_t first = block * in_flight * block_threads + threadIdx.x; first < count;
       first += stride) {
    std::uint64_t loaded[in_flight];
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      loaded[i] = first + i * block_threads < count ? words[first + i * block_threads] : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < in_flight; ++i) {
      add_word(print, loaded[i], static_cast<std::uint32_t>(first) + i * block_threads, unset);
    }
  }
  for (std::uint64_t word = count + block * block_threads + threadIdx.x; 8 * word < bytes;
       word += blocks * block_threads) {
    add_word(print, load_bytes(data + 8 * word, bytes - 8 * word < 8 ? bytes % 8 : 8),
             static_cast<std::uint32_t>(word), unset);
  }
}

}  // namespace

extern "C" __global__ void __launch_bounds__(block_threads, 4)
    parity_fingerprint(const FingerprintArguments arguments) {
  const Batch& batch = arguments.batch;
  const Batch& previous = arguments.previous;
  const bool publishes = blockIdx.x < previous.arrays;
  const unsigned block = blockIdx.x - previous.arrays;
  Fingerprint print{};
  if (publishes) {
    const auto* parts = reinterpret_cast<const Fingerprint*>(previous.parts);
    for (unsigned part = previous.first_block[blockIdx.x] + threadIdx.x;
         part < previous.first_block[blockIdx.x + 1]; part += block_threads) {
      add_part(print, parts[part]);
    }
  } else {
    unsigned array = 0;
    while (block >= batch.first_block[array + 1]) ++array;
    add_share(print, arguments.data[array], arguments.bytes[array],
              block - batch.first_block[array],
              batch.first_block[array + 1] - batch.first_block[array], arguments.unset);
  }
  add_across_block(print);
  if (threadIdx.x != 0) return;
  if (!publishes) {
    reinterpret_cast<Fingerprint*>(batch.parts)[block] = print;
    return;
  }
  const std::uint64_t ticket = previous.first_ticket + blockIdx.x;
  Slot& slot = reinterpret_cast<Slot*>(arguments.ring)[ticket % ring_slots];
  slot.contents = print;
  __threadfence_system();
  *static_cast<volatile std::uint64_t*>(&slot.ticket) = ticket;
}

}  // namespace parity::trace
// NOLINTEND(performance-no-int-to-ptr)
