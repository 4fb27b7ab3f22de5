#include "programs/trace/library/host_views.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace parity::trace {
namespace {

char* pointer_to(std::uintptr_t address) { return same_bits<char*>(address); }

/// Reads memory that may not be mapped, by way of a pipe, where a bad address is only an error.
template <class T>
std::optional<T> peek(std::uintptr_t address) {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> made{-1, -1};
    return pipe2(made.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? made : std::array{-1, -1};
  }();
  T value;
  const long sent = syscall(SYS_write, ends[1], address, sizeof(T));
  if (sent <= 0 || read(ends[0], &value, sent) != sizeof(T)) return std::nullopt;
  return value;
}

/// A header begins with the address of its record, which holds the header's address and then the
/// size of the whole allocation.
std::optional<std::size_t> size_with_header(std::uintptr_t base) {
  const auto record = peek<std::uintptr_t>(base);
  const auto words = record ? peek<std::array<std::uintptr_t, 6>>(*record) : std::nullopt;
  for (std::size_t word = 0; words && word + 1 < words->size(); ++word) {
    if ((*words)[word] == base) return (*words)[word + 1];
  }
  return std::nullopt;
}

}  // namespace

// Beside a GPU, host Views are mirrors, until the program runs a kernel of its own on them.
bool HostViews::is_active() const {
  return recorder_.wants_values() && (has_own_kernels_ || !recorder_.uses_gpu);
}

void HostViews::allocate(std::uintptr_t base, std::size_t bytes, std::string_view label) {
  if (!recorder_.uses_gpu) {
    const std::uint64_t now = recorder_.now_ns();
    recorder_.log().add(SpanRecord{Activity::allocation, none, now, now});
  }
  // A View always has a label. Kokkos 3 has none for its threads' scratch.
  if (!recorder_.wants_values() || is_kokkos_own(label) || label == "[unlabeled]") return;
  if (depth_ == 0) find_headers();
  std::memset(pointer_to(base), 0, bytes);
  const AllocationPointer view = recorder_.allocate(base, bytes);
  view->exposed = true;
  contents_[view->number] = {std::string(label), peek<Tail>(base + bytes).value_or(Tail{})};
  new_views_.push_back(view);
}

void HostViews::find_headers() {
  for (const AllocationPointer& view : std::exchange(new_views_, {})) {
    Contents& contents = contents_[view->number];
    const std::optional<std::size_t> whole = size_with_header(view->base);
    // Kokkos 3.4 counts the header in the size, and every version does for an empty View.
    contents.has_tail = whole == view->bytes + header_bytes;
    if (!contents.has_tail) contents.stale = {};
    if (contents.has_tail || (whole == view->bytes && view->bytes >= header_bytes)) {
      view->data += header_bytes;
      view->bytes = *whole - header_bytes;
    }
    const bool empty = view->bytes == 0;
    recorder_.label(*view, contents.label, empty);
    if (empty) {
      contents_.erase(view->number);
    } else {
      views_[view->base] = view;
    }
  }
}

void HostViews::release(std::uintptr_t base) {
  find_headers();
  const auto found = views_.find(base);
  if (found == views_.end()) return;
  const AllocationPointer view = found->second;
  const auto is_this = [&](const Look& due) { return due.array == view; };
  const auto due = std::find_if(due_.begin(), due_.end(), is_this);
  if (due != due_.end()) {
    look(*due);
    due_.erase(due);
  } else if (is_active()) {
    look(recorder_.audit(view));
  }
  // The next View here must not take its own values for stale ones.
  if (contents_[view->number].has_tail)
    std::memset(pointer_to(base + view->bytes), 0, header_bytes);
  recorder_.log().add(ReleaseRecord{view->number});
  contents_.erase(view->number);
  views_.erase(found);
}

void HostViews::look(const Look& look) {
  const Allocation& view = *look.array;
  Contents& contents = contents_[view.number];
  const char* data = pointer_to(view.data);
  const std::uint64_t hash = XXH3_64bits(data, view.bytes);
  const bool changed = std::exchange(contents.quick_hash, hash) != hash;

  const std::size_t body = (view.bytes - std::min(view.bytes, header_bytes)) / 8 * 8;
  std::array<char, header_bytes + 8> tail{};
  std::copy(data + body, data + view.bytes, tail.begin());
  for (std::size_t word = 0; word < contents.stale.size(); ++word) {
    const std::size_t from_end = header_bytes - 4 * word;
    if (from_end > view.bytes || contents.stale[word] == 0) continue;
    char* place = tail.data() + (view.bytes - body - from_end);
    if (std::memcmp(place, &contents.stale[word], 4) != 0) contents.stale[word] = 0;
    if (contents.stale[word] != 0) std::memset(place, 0, 4);
  }
  recorder_.dump(look, [&](char* copy) {
    std::copy_n(tail.begin(), view.bytes - body, std::copy_n(data, body, copy));
  });
  if (!changed) return recorder_.observe_no_change(look);
  Fingerprint print = fingerprint_of(data, body);
  add_part(print, fingerprint_of(tail.data(), view.bytes - body, body / 8));
  recorder_.observe(look, print);
}

void HostViews::audit_all() {
  find_headers();
  if (!is_active()) return;
  for (const auto& [base, view] : views_) look(recorder_.audit(view));
}

void HostViews::begin_step(std::uint32_t kernel, Activity activity,
                           const std::vector<Target>& targets) {
  if (recorder_.audit_is_due()) audit_all();
  Looks looks = recorder_.step(kernel, targets, 0);
  for (const Look& before : looks.before) look(before);
  due_ = std::move(looks.after);
  span_ = SpanRecord{activity, kernel, recorder_.now_ns(), 0};
}

void HostViews::begin_kernel(const KokkosKernel& kernel) {
  if (depth_++ > 0) return;
  has_own_kernels_ = has_own_kernels_ || !is_kokkos_own(kernel.label);
  if (recorder_.uses_gpu && !has_own_kernels_) return;
  find_headers();
  std::vector<Target> targets;
  for (const auto& [base, view] : views_) targets.push_back({view});
  begin_step(recorder_.log().kernel(Action::host_kernel, kernel.reduces, kernel.label, ""),
             Activity::kernel, targets);
}

void HostViews::begin_copy(std::uintptr_t destination, std::uintptr_t source, bool fills) {
  if (depth_++ > 0 || (recorder_.uses_gpu && !has_own_kernels_)) return;
  find_headers();
  const AllocationPointer from = allocation_at(views_, source);
  const AllocationPointer to = allocation_at(views_, destination);
  // A copy onto itself is how a program on the host "downloads" to a mirror.
  if (from && (!to || to == from)) recorder_.log().add(DownloadRecord{from->number});
  if (destination == source) return;
  const Action action = fills ? Action::fill : from ? Action::copy : Action::upload;
  std::vector<Target> targets;
  if (to) targets.push_back({to});
  begin_step(recorder_.log().kernel(action, false, "", ""), Activity::copy, targets);
}

void HostViews::end_step() {
  depth_ = std::max(depth_ - 1, 0);
  if (depth_ > 0 || !span_) return;
  span_->end_ns = recorder_.now_ns();
  recorder_.log().add(*std::exchange(span_, std::nullopt));
  for (const Look& after : std::exchange(due_, {})) look(after);
}

}  // namespace parity::trace
