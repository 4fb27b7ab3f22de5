// Kokkos reports the address of a View's header, but the size of its elements. So the last elements
// lie past the reported range, where it is safe to write only once a header has been seen.
#include "programs/trace/library/host_views.hpp"

#include <utility>

#include "programs/trace/library/pools.hpp"
#include "programs/trace/library/surroundings.hpp"

namespace parity::trace {
namespace {

/// A header begins with the address of its record, which holds the header's address and then the
/// size of the whole allocation.
std::optional<std::size_t> size_with_header(std::uintptr_t base) {
  std::uintptr_t record = 0;
  std::array<std::uintptr_t, 6> words{};
  read_safely(base, &record, sizeof(record));
  read_safely(record, words.data(), sizeof(words));
  for (std::size_t word = 0; word + 1 < words.size(); ++word) {
    if (words[word] == base) return words[word + 1];
  }
  return std::nullopt;
}

/// Fills the words that are as they were, unless the host has since written up to them. Zeros stay,
/// since they are what a host most often writes to a last element alone.
void fill_tail(const Allocation& view, const std::string& before, std::uint8_t fill) {
  const std::uintptr_t tail = view.base + view.bytes;
  const std::string unset(8, static_cast<char>(fill));
  if (tail >= view.data + 8 && std::memcmp(pointer_to(tail - 8), unset.data(), 8) != 0) return;
  for (std::size_t offset = 0; offset < before.size(); offset += 8) {
    char* word = pointer_to(tail + offset);
    if (tail + offset + 8 <= view.data || std::memcmp(word, &before[offset], 8) != 0) continue;
    const std::size_t in_header = view.data - std::min(view.data, tail + offset);
    if (before.compare(offset, 8, std::string(8, '\0')) == 0) continue;
    std::memset(word + in_header, fill, 8 - in_header);
  }
}

}  // namespace

void HostViews::allocate(std::uintptr_t base, std::size_t bytes, std::string_view label) {
  // A View always has a label. Kokkos 3 has none for its threads' scratch.
  if (!recorder_.wants_values() || is_kokkos_own(label) || label == "[unlabeled]") return;
  std::memset(pointer_to(base), recorder_.fill(), bytes);
  const AllocationPointer view = recorder_.allocate(memory_, base, bytes);
  view->exposed = view->on_host = true;
  std::string tail(view_header_bytes, '\0');
  read_safely(base + bytes, tail.data(), tail.size());
  new_views_.push_back({view, std::string(label), std::move(tail)});
}

const Allocations& HostViews::all() {
  for (auto& [view, label, tail] : std::exchange(new_views_, {})) {
    const std::optional<std::size_t> whole = size_with_header(view->base);
    // Kokkos 3.4 counts the header in the size, and every version does for an empty View.
    const bool has_tail = whole == view->bytes + view_header_bytes;
    if (has_tail || (whole == view->bytes && view->bytes >= view_header_bytes)) {
      view->data += view_header_bytes;
      view->bytes = *whole - view_header_bytes;
    }
    recorder_.label(*view, label, view->bytes == 0);
    if (view->internal) {
      recorder_.release(*view);
      continue;
    }
    views_[view->base] = view;
    newest_.insert(view);
    bytes_ += static_cast<double>(view->bytes);
    if (has_tail) fill_tail(*view, tail, recorder_.fill());
    cut_if_asked(recorder_, view, views_);
  }
  return views_;
}

void HostViews::release(std::uintptr_t base, bool keeps) {
  const auto found = all().find(base);
  if (found == views_.end()) return;
  const AllocationPointer view = found->second;
  if (keeps) memory_.look_now(recorder_.audit(view));
  view->internal = !keeps;
  recorder_.release(*view);
  // The next View here must not take its own values for stale ones.
  std::memset(pointer_to(view->data), recorder_.fill(), view->bytes);
  memory_.forget(*view);
  newest_.erase(view);
  bytes_ -= static_cast<double>(view->bytes);
  views_.erase(found);
}

}  // namespace parity::trace
