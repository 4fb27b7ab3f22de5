#include "programs/trace/library/own_memory.hpp"

#include "programs/trace/library/sweep.hpp"

namespace parity::trace {

std::vector<AllocationPointer> OwnMemory::enter() {
  std::vector<AllocationPointer> present;
  for (auto& [start, block] : blocks_) {
    if (heap_block_at(start).value_or(Stretch{}).bytes != block.heap_bytes) continue;
    block.hash_at_entry = hash_safely({start, block.last.size()}).value_or(0);
    present.push_back(block.array);
  }
  return present;
}

AllocationPointer OwnMemory::adopt(const Stretch& block) {
  if (const auto earlier = blocks_.find(block.start); earlier != blocks_.end()) {
    if (earlier->second.heap_bytes == block.bytes) return nullptr;
    recorder_.release(*earlier->second.array);
  }
  // malloc rounds a size up, and what it adds holds anything. Most arrays end on a multiple of 16.
  const AllocationPointer array = recorder_.allocate(*this, block.start, block.bytes / 16 * 16);
  recorder_.name_kind(*array, "heap");
  array->on_host = true;
  blocks_[block.start] = {array, block.bytes, std::string(array->bytes, '\0'), 0};
  return array;
}

void OwnMemory::release_all() {
  for (const auto& [start, block] : blocks_) recorder_.release(*block.array);
}

void OwnMemory::read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) {
  blocks_.at(array.base).last.copy(into, bytes, offset);
}

void OwnMemory::write(const Allocation& array, const char* from) {
  if (changed_.count(array.base) > 0) std::memcpy(pointer_to(array.base), from, array.bytes);
}

void OwnMemory::look_now(const Look& look) {
  const Allocation& array = *look.array;
  Block& block = blocks_.at(array.base);
  if (look.before) return;
  const std::optional<std::uint64_t> hash = hash_safely({array.base, array.bytes});
  if (!hash || (hash == block.hash_at_entry && changed_.count(array.base) == 0)) {
    return recorder_.observe_no_change(look);
  }
  changed_.insert(array.base);
  read_safely(array.base, block.last.data(), array.bytes);
  recorder_.observe(
      look, quick_fingerprint(block.last.data(), array.bytes, unset_half(recorder_.fill())));
}

}  // namespace parity::trace
