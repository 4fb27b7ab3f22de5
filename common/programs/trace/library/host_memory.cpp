#include "programs/trace/library/host_memory.hpp"

#include <atomic>
#include <utility>

#include "programs/trace/library/sweep.hpp"

namespace parity::trace {

void HostMemory::read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) {
  std::memcpy(into, pointer_to(array.data + offset), bytes);
}

void HostMemory::write(const Allocation& array, const char* from) {
  std::memcpy(pointer_to(array.data), from, array.bytes);
}

// Only the chunks that have changed get a new fingerprint, while they are still in the cache.
void HostMemory::look_now(const Look& look) {
  constexpr std::size_t chunk_bytes = 32 << 10;
  const Allocation& array = *look.array;
  std::vector<Chunk>& chunks = chunks_[array.number];
  chunks.resize((array.bytes + chunk_bytes - 1) / chunk_bytes);
  std::atomic<bool> has_changed{false};
  for_each_chunk(chunks.size(), recorder_.uses_openmp, [&](std::size_t number) {
    const char* data = pointer_to(array.data + number * chunk_bytes);
    const std::size_t bytes = std::min(chunk_bytes, array.bytes - number * chunk_bytes);
    const std::uint64_t hash = quick_hash(data, bytes);
    if (std::exchange(chunks[number].hash, hash) == hash) return;
    chunks[number].print =
        quick_fingerprint(data, bytes, unset_half(recorder_.fill()), number * chunk_bytes / 8);
    has_changed = true;
  });
  if (!has_changed) return recorder_.observe_no_change(look);
  recorder_.observe(look, sum_of(chunks.data(), chunks.size()));
}

// Halving keeps the sums' own rounding far below what they are to measure.
Fingerprint HostMemory::sum_of(const Chunk* chunks, std::size_t count) {
  if (count == 1) return chunks->print;
  Fingerprint print = sum_of(chunks, count / 2);
  add_part(print, sum_of(chunks + count / 2, count - count / 2));
  return print;
}

}  // namespace parity::trace
