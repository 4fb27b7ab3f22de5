#include "parity/workspace.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "core/model/transpose.hpp"
#include "pairs/contestant/names.hpp"
#include "pairs/contestant/poison.hpp"
#include "pairs/contestant/shared_kokkos.hpp"
#include "pairs/contestant/structs.hpp"
#include "pairs/device/gpu.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t guard_size = 4096;

std::shared_ptr<std::byte> exact_host_memory(std::size_t bytes) {
  constexpr std::align_val_t aligned{alignment};
  return {static_cast<std::byte*>(operator new(bytes, aligned)),
          [](std::byte* memory) { operator delete(memory, aligned); }};
}

/// Memory that ends where its allocation does, with none allocated just behind it.
std::shared_ptr<std::byte> exact_gpu_memory(std::size_t bytes) {
  // CUDA packs allocations in steps of 512 bytes. One that fills its last step touches the next,
  // where a checker takes a stray read for a good one.
  const std::size_t lead = bytes % (2 * alignment) == 0 ? alignment : 0;
  std::shared_ptr<std::byte> memory = gpu().allocate(lead + bytes);
  return {memory, memory.get() + lead};
}

/// The array under which a problem lists `name`: its first field, if it holds structs.
std::string listed_name(const Problem& problem, const std::string& name) {
  const auto found = problem.structs.find(name);
  return found == problem.structs.end() ? name : field_array_name(name, found->second.fields.at(0));
}

void apply_mask(const Array& mask, Array& values) {
  const std::size_t width = size_of(values.type());
  for (std::int64_t i = 0; i < values.size(); ++i) {
    if (mask.bytes()[i] == std::byte{0}) std::memset(values.bytes() + i * width, 0, width);
  }
}

}  // namespace

struct Workspace::Slot {
  Role role;
  std::string name;
  std::size_t bytes;
  bool on_gpu;
  std::shared_ptr<std::byte> memory = nullptr;
  std::byte* data = nullptr;
  std::size_t guard_bytes = 0;
  std::shared_ptr<std::byte> original = nullptr;  ///< of an in-place buffer
  bool column_major = false;
  std::byte guard_value{};

  bool is_input() const { return role == Role::input || role == Role::host_input; }
  bool is_result() const { return !is_input() && role != Role::temporary; }

  void copy(std::byte* to, const std::byte* from, std::size_t count) const {
    if (count == 0) return;
    if (on_gpu) return gpu().copy(to, from, count);
    std::memcpy(to, from, count);
  }
  void fill(std::byte* to, std::byte value, std::size_t count) const {
    if (count == 0) return;
    if (on_gpu) return gpu().fill(to, value, count);
    std::fill_n(to, count, value);
  }
  bool holds_guard(const std::byte* guard) const {
    std::vector<std::byte> found(guard_bytes);
    copy(found.data(), guard, guard_bytes);
    return std::all_of(found.begin(), found.end(), [&](std::byte b) { return b == guard_value; });
  }
  /// `array` with its elements, which have `shape`, in the other order if the slot is column-major.
  Array reordered(const Array& array, const Shape& shape) const {
    if (!column_major || bytes == 0) return array;
    Array other(array.type(), array.shape());
    transpose(array.bytes(), shape, bytes / element_count(shape), other.bytes());
    return other;
  }
};

Workspace::Workspace(const Problem& problem, Backend& backend, bool bare)
    : problem_(problem), backend_(backend), guard_bytes_(bare ? 0 : guard_size) {
  ++live_workspaces;
}

Workspace::~Workspace() {
  // The application's objects go first, last made first, and may try to stop Kokkos as they do.
  reset_hooks_.clear();
  collect_hooks_.clear();
  while (!kept_.empty()) kept_.pop_back();
  --live_workspaces;
}

CUstream_st* Workspace::stream() const { return backend_.on_gpu() ? gpu().stream() : nullptr; }

int Workspace::multiprocessors() const { return backend_.on_gpu() ? gpu().multiprocessors() : 0; }

Shape Workspace::shape(const std::string& name) const {
  if (problem_.structs.count(name) != 0) return problem_.structs.at(name).shape;
  if (problem_.outputs.count(name) != 0) return problem_.outputs.at(name).shape;
  return problem_.array(name).shape();
}

Workspace::Slot& Workspace::allocate(Role role, const std::string& name, std::size_t bytes) {
  const bool plain_host = role == Role::host_output || role == Role::host_input;
  const bool on_gpu = backend_.on_gpu() && !plain_host;
  const std::string label = concat("the buffer '", name, "' on ", backend_.name());
  const double needed = (role == Role::in_place ? 2.0 : 1.0) * static_cast<double>(bytes);
  if (!on_gpu) {
    require_host_memory(needed, label);
  } else if (needed > guard_size * guard_size && needed > gpu().free_bytes()) {
    refuse(label, " needs ", describe_bytes(needed), " of device memory, but only ",
           describe_bytes(gpu().free_bytes()), " is free");
  }

  Slot& slot = *slots_.emplace_back(std::make_unique<Slot>(Slot{role, name, bytes, on_gpu}));
  slot.guard_bytes = guard_bytes_;
  if (guard_bytes_ == 0) {
    // A back end's own allocator may add a header and padding, where a checker sees no overrun.
    slot.memory = on_gpu ? exact_gpu_memory(bytes) : exact_host_memory(bytes);
    slot.data = slot.memory.get();
    return slot;
  }
  std::size_t room = bytes + 2 * guard_bytes_ + alignment;
  slot.memory = plain_host ? exact_host_memory(room) : backend_.allocate(name, room);
  void* start = slot.memory.get() + guard_bytes_;
  slot.data = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
  return slot;
}

Workspace::Role Workspace::role_of(const std::string& name) const {
  const std::string listed = listed_name(problem_, name);
  if (problem_.outputs.count(listed) == 0) return Role::input;
  return problem_.inputs.count(listed) != 0 ? Role::in_place : Role::output;
}

void Workspace::require_match(Role role, const std::string& name, const Element& element) const {
  const std::string listed = listed_name(problem_, name);
  const bool reads = role == Role::input || role == Role::host_input;
  const Array* source = reads || role == Role::in_place ? &problem_.array(listed) : nullptr;
  const auto output = problem_.outputs.find(listed);
  if (!reads && output == problem_.outputs.end()) {
    refuse("there is no output '", name, "'; the outputs are: ", list_keys(problem_.outputs));
  }
  const auto spelt = [](const Element& some) {
    return some.type ? name_of(*some.type) : concat("structs of ", some.bytes, " bytes");
  };
  const Type type = source != nullptr ? source->type() : output->second.type;
  const Element held = listed == name
                           ? Element{type, size_of(type)}
                           : Element{std::nullopt, problem_.structs.at(name).struct_bytes};
  if (held.type != element.type || held.bytes != element.bytes) {
    refuse("'", name, "' holds ", spelt(held), ", but was taken as ", spelt(element));
  }
  if (role == Role::in_place &&
      (output->second.type != type || output->second.shape != source->shape())) {
    refuse("'", name,
           "' is updated in place, so its input and output must have one type and shape");
  }
}

Buffer<std::byte> Workspace::add(Role role, const std::string& name, const Element& element,
                                 Order order, std::optional<std::byte*> bound) {
  require_match(role, name, element);
  const bool uploads = role != Role::output && role != Role::host_output;
  Shape extents = uploads && element.type ? problem_.array(name).shape() : shape(name);
  const bool writes = role != Role::input && role != Role::host_input;
  if (const auto spare = writes ? problem_.outputs.at(listed_name(problem_, name)).spare_rows : 0) {
    if (uploads || !element.type || extents.empty() || spare < 0 ||
        (order == Order::column_major && extents.size() > 1)) {
      refuse("'", name, "' has spare rows, so it must be a row-major output of numbers");
    }
    extents[0] += spare;
  }
  const std::int64_t count = element_count(extents);
  const std::size_t bytes = count * element.bytes;
  if (bound) {
    if (*bound == nullptr && bytes > 0) refuse("'", name, "' is bound to a null pointer");
    const bool on_gpu = backend_.on_gpu() && bytes > 0 && gpu().holds(*bound);
    slots_.push_back(std::make_unique<Slot>(Slot{role, name, bytes, on_gpu, nullptr, *bound}));
  }
  Slot& slot = bound ? *slots_.back() : allocate(role, name, bytes);
  slot.column_major = order == Order::column_major && extents.size() > 1;
  if (role == Role::in_place) {
    slot.original = slot.on_gpu == backend_.on_gpu()
                        ? backend_.allocate(name + " (original)", bytes + 1)
                        : exact_host_memory(bytes);
  }
  if (uploads) {
    const Array source = element.type ? problem_.array(name) : interleaved(problem_, name);
    wait();  // the application may still be clearing its own memory, on any stream
    slot.copy(slot.original ? slot.original.get() : slot.data,
              slot.reordered(source, extents).bytes(), bytes);
  }
  return {slot.data, count, extents};
}

Buffer<std::byte> Workspace::add_constant(const std::string& label, const Array& values) {
  const Slot& slot = allocate(Role::input, label, values.size_bytes());
  slot.copy(slot.data, values.bytes(), slot.bytes);
  return {slot.data, values.size(), values.shape()};
}

void* Workspace::add_temporary(const std::string& label, std::int64_t count,
                               std::size_t element_bytes) {
  const auto bytes = element_count({count, static_cast<std::int64_t>(element_bytes)});
  return allocate(Role::temporary, label, bytes).data;
}

void Workspace::reset(int round) {
  wait();
  const std::byte poison = poison_of(backend_, round);
  unsigned position = 0;
  for (const auto& slot : slots_) {
    if (slot->original) slot->copy(slot->data, slot->original.get(), slot->bytes);
    if (guard_bytes_ == 0) continue;
    // Guards differ between buffers and rounds, so that a stray read also changes the result.
    slot->guard_value = poison ^ std::byte(++position % 15 + 1);
    slot->fill(slot->data - slot->guard_bytes, slot->guard_value, slot->guard_bytes);
    slot->fill(slot->data + slot->bytes, slot->guard_value, slot->guard_bytes);
    if (!slot->is_input() && !slot->original) slot->fill(slot->data, poison, slot->bytes);
  }
  wait();
  for (const auto& hook : reset_hooks_) {
    hook();
    wait();
  }
}

void Workspace::wait() const {
  if (backend_.on_gpu()) gpu().synchronise();
  backend_.fence();
}

Arrays Workspace::download() {
  wait();
  for (const auto& hook : collect_hooks_) {
    hook();
    wait();
  }
  Arrays arrays;
  for (const auto& slot : slots_) {
    if (!slot->is_result() || arrays.count(slot->name) != 0) continue;
    const auto layout = problem_.structs.find(slot->name);
    const bool plain = layout == problem_.structs.end();
    const Shape extents = shape(slot->name);
    Array found = plain ? Array(problem_.outputs.at(slot->name).type, extents)
                        : Array(Type::u8, {static_cast<std::int64_t>(slot->bytes)});
    slot->copy(found.bytes(), slot->data, found.size_bytes());
    found = slot->reordered(found, Shape(extents.rbegin(), extents.rend()));
    arrays.merge(plain ? Arrays{{slot->name, found}}
                       : split_fields(found.bytes(), slot->name, layout->second));
  }
  for (const auto& [name, output] : problem_.outputs) {
    if (arrays.count(name) == 0) {
      throw BackendError(concat("the output '", name, "' was never taken"));
    }
    if (output.mask) apply_mask(*output.mask, arrays.at(name));
  }
  return arrays;
}

bool Workspace::starts_with_results() const {
  return !collect_hooks_.empty() || !reset_hooks_.empty() ||
         std::any_of(slots_.begin(), slots_.end(), [](const auto& slot) { return slot->original; });
}

std::vector<Workspace::Overrun> Workspace::overruns() {
  wait();
  std::vector<Overrun> found;
  for (const auto& slot : slots_) {
    if (!slot->holds_guard(slot->data - slot->guard_bytes)) {
      found.push_back({slot->name, "before the start"});
    }
    if (!slot->holds_guard(slot->data + slot->bytes)) found.push_back({slot->name, "past the end"});
  }
  return found;
}

std::vector<std::string> Workspace::damaged_guards() {
  std::vector<std::string> damage;
  for (const auto& [buffer, place] : overruns()) {
    damage.push_back(concat(backend_.name(), " wrote ", place, " of '", buffer, '\''));
  }
  return damage;
}

std::size_t Workspace::size_bytes() const {
  std::size_t total = 0;
  for (const auto& slot : slots_) total += slot->bytes;
  return total;
}

std::vector<Buffer<const std::byte>> Workspace::writable() const {
  std::vector<Buffer<const std::byte>> buffers;
  for (const auto& slot : slots_) {
    if (slot->is_input() || slot->role == Role::host_output) continue;
    const auto bytes = static_cast<std::int64_t>(slot->bytes);
    buffers.push_back({slot->data, bytes, {bytes}});
  }
  return buffers;
}

}  // namespace parity
