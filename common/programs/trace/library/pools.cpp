#include "programs/trace/library/pools.hpp"

#include <utility>

#include <sstream>

namespace parity::trace {
namespace {

/// By an allocation's size.
using Cuts = std::map<std::size_t, std::vector<std::size_t>>;

const Cuts& asked_cuts() {
  static const Cuts* const cuts = [] {
    auto* all = new Cuts;
    const char* text = std::getenv(cuts_variable);
    std::istringstream lines(text != nullptr ? text : "");
    for (std::string line; std::getline(lines, line, ';');) {
      std::istringstream numbers(line);
      std::size_t bytes = 0;
      numbers >> bytes;
      for (std::size_t offset = 0; numbers >> offset && offset < bytes;)
        (*all)[bytes].push_back(offset);
    }
    return all;
  }();
  return *cuts;
}

}  // namespace

void note_address(Recorder& recorder, Allocation& array, std::uintptr_t address) {
  constexpr std::size_t most_addresses = 256;
  if (address <= array.data || array.internal ||
      (array.addresses.size() == most_addresses && array.addresses.count(address) == 0))
    return;
  const std::uint32_t times = ++array.addresses[address];
  if ((times & (times - 1)) == 0)
    recorder.log().add(AddressRecord{address - array.data, array.number, times});
}

void cut_if_asked(Recorder& recorder, const AllocationPointer& whole, Allocations& allocations) {
  const auto cuts = asked_cuts().find(whole->bytes);
  if (cuts == asked_cuts().end() || whole->internal) return;
  const std::vector<std::size_t>& offsets = cuts->second;
  whole->pool = whole->data;
  whole->pool_bytes = std::exchange(whole->bytes, offsets.front());
  recorder.label(*whole, whole->label, false);
  for (std::size_t cut = 0; cut < offsets.size(); ++cut) {
    const std::size_t end = cut + 1 < offsets.size() ? offsets[cut + 1] : whole->pool_bytes;
    const AllocationPointer piece =
        recorder.allocate(*whole->memory, whole->data + offsets[cut], end - offsets[cut]);
    std::tie(piece->pool, piece->pool_bytes, piece->exposed, piece->on_host) =
        std::tie(whole->pool, whole->pool_bytes, whole->exposed, whole->on_host);
    piece->label = whole->label + '+' + std::to_string(offsets[cut]);
    recorder.log().add(LabelRecord{piece->bytes, piece->number, Labelled::piece}, piece->label);
    allocations[piece->base] = piece;
  }
}

std::vector<AllocationPointer> allocations_over(const Allocations& allocations,
                                                std::uintptr_t address, std::size_t bytes) {
  const AllocationPointer first = allocation_at(allocations, address);
  if (!first) return {};
  std::vector<AllocationPointer> found = {first};
  for (auto next = allocations.upper_bound(first->base);
       next != allocations.end() && next->first < address + bytes && first->pool_bytes > 0 &&
       next->second->pool == first->pool;
       ++next) {
    found.push_back(next->second);
  }
  return found;
}

}  // namespace parity::trace
