#include "programs/trace/library/keeper.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "programs/trace/library/sweep.hpp"

namespace parity::trace {
namespace {

constexpr int times_always_kept = 2;

}  // namespace

int Keeper::generation_of(const Allocation& array) const {
  const auto found = generations_.find({array.label, array.bytes});
  if (found == generations_.end()) return 0;
  const std::vector<std::uint32_t>& steps = found->second;
  return std::upper_bound(steps.begin(), steps.end(), array.born) - steps.begin();
}

bool Keeper::is_repeat(const Allocation& array, Occasion occasion) const {
  const auto found = occasions_.find({array.number, occasion});
  return generation_of(array) + (found != occasions_.end() ? found->second : 0) >=
         times_always_kept;
}

// What the host cannot have read matters less, and is costly to fetch from a GPU at every step.
bool Keeper::fits(std::size_t bytes, bool repeats, bool may_be_read) const {
  const double room_for_repeats = room_ / (may_be_read ? 2 : 64);
  const auto size = static_cast<double>(bytes);
  return used_ + size <= room_ && (!repeats || used_by_repeats_ + size <= room_for_repeats);
}

bool Keeper::has_room_for(const Allocation& array, Occasion occasion) const {
  return fits(array.bytes, is_repeat(array, occasion), array.on_host);
}

bool Keeper::wants_early(const Allocation& array) const {
  constexpr std::size_t least_bytes = 32;
  const auto bytes = static_cast<double>(array.bytes);
  return keeps_early_ && !array.has_early_state && array.bytes >= least_bytes &&
         generation_of(array) == 0 && used_early_ + bytes <= room_ / 8 && used_ + bytes <= room_;
}

void Keeper::keep_early(Allocation& array) {
  if (!array.is_varied || !wants_early(array)) return;
  array.has_early_state = true;
  used_early_ += static_cast<double>(array.bytes);
  keep_array(array, Occasion::early, 0);
}

std::uint64_t Keeper::add_contents(std::size_t bytes, bool repeats, const Log::Fetch& fetch) {
  if (regions_.empty()) note_regions();
  used_ += static_cast<double>(bytes);
  if (repeats) used_by_repeats_ += static_cast<double>(bytes);
  return log_.add_contents(bytes, fetch);
}

void Keeper::keep_array(const Allocation& array, Occasion occasion, std::uint32_t step) {
  KeptRecord record{array.number, occasion, 0, array.bytes, 0, 0};
  if (has_room_for(array, occasion)) {
    record.place = add_contents(array.bytes, is_repeat(array, occasion),
                                [&](std::size_t offset, std::size_t bytes, char* into) {
                                  array.memory->read(array, offset, bytes, into);
                                });
  }
  log_.add(record);
  if (occasion != Occasion::freed) {
    ++occasions_[{array.number, occasion}];
    return;
  }
  const auto generation = static_cast<std::size_t>(generation_of(array));
  std::vector<std::uint32_t>& steps = generations_[{array.label, array.bytes}];
  if (generation == steps.size() && generation < times_always_kept) steps.push_back(step);
  occasions_.erase(occasions_.lower_bound({array.number, Occasion::early}),
                   occasions_.lower_bound({array.number + 1, Occasion::early}));
}

void Keeper::keep_handover(const Allocation* array, Occasion occasion, std::size_t offset,
                           std::string_view values) {
  constexpr std::size_t few_bytes = 1 << 10;
  const std::uint64_t hash = quick_hash(values.data(), values.size());
  const bool is_small = values.size() <= few_bytes;
  const bool repeats = !is_small && array != nullptr && is_repeat(*array, occasion);
  const auto known = places_.find(hash);
  std::uint64_t place = known != places_.end() ? known->second : 0;
  if (place == 0 && fits(values.size(), repeats, true)) {
    place = add_contents(
        values.size(), repeats,
        [&](std::size_t from, std::size_t bytes, char* into) { values.copy(into, bytes, from); });
    if (!is_small) places_[hash] = place;
  }
  log_.add(KeptRecord{array != nullptr ? array->number : none, occasion, offset, values.size(),
                      hash, place});
  if (array != nullptr) ++occasions_[{array->number, occasion}];
}

void Keeper::note_heap_growth() {
  const auto end = reinterpret_cast<std::uint64_t>(sbrk(0));
  if (heap_end_ != 0 && end > heap_end_) log_.add(RegionRecord{heap_end_, end});
  heap_end_ = std::max(heap_end_, end);
}

void Keeper::note_regions() {
  std::ifstream maps("/proc/self/maps");
  RegionRecord region{};
  char dash = 0;
  for (std::string rest;
       maps >> std::hex >> region.start >> dash >> region.end && std::getline(maps, rest);) {
    // So vast a one is a sanitizer's, and would make any two small integers pass for an address.
    if ((region.end - region.start) >> 40 != 0) continue;
    if (regions_.emplace(region.start, region.end).second) log_.add(region);
  }
}

}  // namespace parity::trace
