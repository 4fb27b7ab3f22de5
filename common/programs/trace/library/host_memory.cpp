#include "programs/trace/library/host_memory.hpp"

#include <utility>

#include "programs/trace/library/quick_hash.hpp"

namespace parity::trace {

void HostMemory::read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) {
  std::memcpy(into, pointer_to(array.data + offset), bytes);
}

void HostMemory::write(const Allocation& array, const char* from) {
  std::memcpy(pointer_to(array.data), from, array.bytes);
}

void HostMemory::look_now(const Look& look) {
  const Allocation& array = *look.array;
  const char* data = pointer_to(array.data);
  const std::uint64_t hash = quick_hash(data, array.bytes);
  if (std::exchange(quick_hashes_[array.number], hash) == hash) {
    return recorder_.observe_no_change(look);
  }
  recorder_.observe(look, fingerprint_of(data, array.bytes, unset_half(recorder_.fill())));
}

}  // namespace parity::trace
