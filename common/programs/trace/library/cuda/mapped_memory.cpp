#include "programs/trace/library/cuda/mapped_memory.hpp"

#include <algorithm>
#include <utility>

namespace parity::trace {
namespace {

/// What Kokkos's place for a value holds until the reduction writes there.
constexpr std::uint32_t no_value = 0x7fb5a5a5;

}  // namespace

MappedMemory::Blocks::iterator MappedMemory::block_at(std::uintptr_t address) {
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return blocks_.end();
  const auto block = std::prev(after);
  return address - block->first < block->second.bytes ? block : blocks_.end();
}

void MappedMemory::release(std::uintptr_t base) {
  const auto block = blocks_.extract(base);
  if (!block || !block.mapped().array) return;
  const AllocationPointer& array = block.mapped().array;
  memory_.look_now(recorder_.audit(array));
  recorder_.release(*array);
  memory_.forget(*array);
}

void MappedMemory::release_all() {
  while (!blocks_.empty()) release(blocks_.begin()->first);
}

void MappedMemory::label(std::uintptr_t base, std::string_view label) {
  const auto block = blocks_.find(base);
  if (block != blocks_.end()) block->second.label = label;
}

void MappedMemory::set_aside() {
  for (auto& [base, block] : blocks_) block.set_aside = !block.array && block.label.empty();
}

std::vector<std::uintptr_t> MappedMemory::bases() const {
  std::vector<std::uintptr_t> all;
  for (const auto& [base, block] : blocks_) {
    if (!block.set_aside && !is_kokkos_own(block.label)) all.push_back(base);
  }
  return all;
}

AllocationPointer MappedMemory::reach(std::uintptr_t address, bool reduces) {
  auto& [base, block] = *block_at(address);
  if (is_kokkos_own(block.label) || (block.set_aside && reduces)) {
    if (reduces && *block.untraced == '\0') {
      value_ = address;
      value_room_ = base + block.bytes - address;
    }
    return nullptr;
  }
  block.set_aside = false;
  if (*block.untraced != '\0') {
    if (block.label != block.untraced) recorder_.name_untraced(block.label = block.untraced);
    return nullptr;
  }
  if (block.array) return block.array;
  const bool has_header = block.bytes > view_header_bytes && !block.label.empty() &&
                          block.label.compare(0, 16, pointer_to(base + 8), 0, 16) == 0;
  const std::size_t header = has_header ? view_header_bytes : 0;
  block.array = recorder_.allocate(memory_, base + header, block.bytes - header);
  block.array->exposed = block.array->on_host = true;
  if (block.label.empty()) {
    recorder_.name_kind(*block.array, "pinned");
  } else {
    recorder_.label(*block.array, block.label, false);
  }
  return block.array;
}

void MappedMemory::begin_launch() {
  std::fill_n(reinterpret_cast<std::uint32_t*>(pointer_to(value_)),
              value_ != 0 ? value_room_ / 4 : 0, no_value);
}

void MappedMemory::hand_over_value() {
  char* value = pointer_to(std::exchange(value_, 0));
  if (value == nullptr) return;
  const auto* halves = reinterpret_cast<const std::uint32_t*>(value);
  std::size_t written = value_room_ / 4;
  while (written > 0 && halves[written - 1] == no_value) --written;
  if (written > 0) recorder_.hand_over(nullptr, Occasion::reduction, 0, value, 4 * written);
}

}  // namespace parity::trace
