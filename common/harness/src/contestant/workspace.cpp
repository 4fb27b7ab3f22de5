#include "parity/workspace.hpp"

#include <algorithm>
#include <cstring>

#include "contestant/poison.hpp"
#include "device/gpu.hpp"
#include "model/names.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t guard_size = 4096;

/// The array with its dimensions reversed, whose row-major order is the original's column-major.
Array transposed(const Array& array) {
  const Shape& shape = array.shape();
  Array result(array.type(), Shape(shape.rbegin(), shape.rend()));
  const std::size_t width = size_of(array.type());
  for (std::int64_t from = 0; from < array.size(); ++from) {
    std::int64_t to = 0;
    std::int64_t rest = from;
    for (const std::int64_t extent : result.shape()) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(result.bytes() + to * width, array.bytes() + from * width, width);
  }
  return result;
}

}  // namespace

struct Workspace::Slot {
  Role role;
  std::string name;
  std::size_t bytes;
  bool on_gpu;
  std::shared_ptr<std::byte> memory = nullptr;
  std::byte* data = nullptr;
  std::shared_ptr<std::byte> original = nullptr;  ///< of an in-place buffer
  bool column_major = false;
  std::byte guard_value{};

  bool is_result() const { return role != Role::input && role != Role::temporary; }

  void copy(std::byte* to, const std::byte* from, std::size_t count) const {
    if (count == 0) return;
    if (on_gpu) return gpu::copy(to, from, count);
    std::memcpy(to, from, count);
  }
  void fill(std::byte* to, std::byte value, std::size_t count) const {
    if (count == 0) return;
    if (on_gpu) return gpu::fill(to, value, count);
    std::fill_n(to, count, value);
  }
  bool holds_guard(const std::byte* guard, std::size_t count) const {
    std::vector<std::byte> found(count);
    copy(found.data(), guard, count);
    return std::all_of(found.begin(), found.end(), [&](std::byte b) { return b == guard_value; });
  }
};

Workspace::Workspace(const Problem& problem, Backend& backend, bool bare)
    : problem_(problem), backend_(backend), guard_bytes_(bare ? 0 : guard_size) {}

Workspace::~Workspace() = default;

CUstream_st* Workspace::stream() const { return backend_.on_gpu() ? gpu::stream() : nullptr; }

int Workspace::multiprocessors() const { return backend_.on_gpu() ? gpu::multiprocessors() : 0; }

Workspace::Slot& Workspace::allocate(Role role, const std::string& name, std::size_t bytes) {
  const bool on_gpu = backend_.on_gpu() && role != Role::host_output;
  const std::string label = concat("the buffer '", name, "' on ", backend_.name());
  const double needed = (role == Role::in_place ? 2.0 : 1.0) * static_cast<double>(bytes);
  if (!on_gpu) {
    require_host_memory(needed, label);
  } else if (needed > guard_size * guard_size && needed > gpu::free_bytes()) {
    refuse(label, " needs ", describe_bytes(needed), " of device memory, but only ",
           describe_bytes(gpu::free_bytes()), " is free");
  }

  Slot& slot = *slots_.emplace_back(std::make_unique<Slot>(Slot{role, name, bytes, on_gpu}));
  // A bare native buffer ends where its allocation does, so a memory checker sees any overrun.
  const bool exact = guard_bytes_ == 0 && on_gpu && backend_.side() == Side::cuda && bytes > 0;
  std::size_t room = bytes + 2 * guard_bytes_ + (exact ? 0 : alignment);
  if (role == Role::host_output) {
    slot.memory = {new std::byte[room], std::default_delete<std::byte[]>()};
  } else {
    slot.memory = backend_.allocate(name, room);
  }
  void* start = slot.memory.get() + guard_bytes_;
  slot.data = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
  if (role == Role::in_place) slot.original = backend_.allocate(name + " (original)", bytes + 1);
  return slot;
}

Buffer<std::byte> Workspace::add(Role role, const std::string& name, Type type, Order order) {
  const Array* source =
      role == Role::input || role == Role::in_place ? &problem_.array(name) : nullptr;
  const auto output = problem_.outputs.find(name);
  if (role != Role::input && output == problem_.outputs.end()) {
    refuse("there is no output '", name, "'; the outputs are: ", list_keys(problem_.outputs));
  }
  const Output layout =
      source != nullptr ? Output{source->type(), source->shape()} : output->second;
  if (layout.type != type) {
    refuse("'", name, "' holds ", name_of(layout.type), ", but was taken as ", name_of(type));
  }
  if (role == Role::in_place &&
      (output->second.type != type || output->second.shape != layout.shape)) {
    refuse("'", name,
           "' is updated in place, so its input and output must have one type and shape");
  }

  const std::int64_t count = element_count(layout.shape);
  Slot& slot = allocate(role, name, count * size_of(type));
  slot.column_major = order == Order::column_major && layout.shape.size() > 1;
  if (source != nullptr) {
    const Array ordered = slot.column_major ? transposed(*source) : *source;
    slot.copy(slot.original ? slot.original.get() : slot.data, ordered.bytes(), slot.bytes);
  }
  return {slot.data, count, layout.shape};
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
  const std::byte poison = poison_of(backend_, round);
  unsigned position = 0;
  for (const auto& slot : slots_) {
    if (slot->original) slot->copy(slot->data, slot->original.get(), slot->bytes);
    if (guard_bytes_ == 0) continue;
    // Guards differ between buffers and rounds, so that a stray read also changes the result.
    slot->guard_value = poison ^ std::byte(++position % 15 + 1);
    slot->fill(slot->data - guard_bytes_, slot->guard_value, guard_bytes_);
    slot->fill(slot->data + slot->bytes, slot->guard_value, guard_bytes_);
    if (slot->role != Role::input && !slot->original) slot->fill(slot->data, poison, slot->bytes);
  }
  wait();
}

void Workspace::wait() const {
  if (backend_.on_gpu()) gpu::synchronise();
  backend_.fence();
}

Arrays Workspace::download() {
  wait();
  Arrays arrays;
  for (const auto& [name, output] : problem_.outputs) {
    const auto found = std::find_if(slots_.begin(), slots_.end(), [&, &name = name](auto& slot) {
      return slot->is_result() && slot->name == name;
    });
    if (found == slots_.end())
      throw BackendError(concat("the output '", name, "' was never taken"));
    const Slot& slot = **found;
    const Shape reversed(output.shape.rbegin(), output.shape.rend());
    Array array(output.type, slot.column_major ? reversed : output.shape);
    slot.copy(array.bytes(), slot.data, slot.bytes);
    arrays[name] = slot.column_major ? transposed(array) : array;
  }
  return arrays;
}

std::vector<std::string> Workspace::damaged_guards() {
  wait();
  std::vector<std::string> damage;
  for (const auto& slot : slots_) {
    if (!slot->holds_guard(slot->data - guard_bytes_, guard_bytes_)) {
      damage.push_back(concat(backend_.name(), " wrote before the start of '", slot->name, '\''));
    }
    if (!slot->holds_guard(slot->data + slot->bytes, guard_bytes_)) {
      damage.push_back(concat(backend_.name(), " wrote past the end of '", slot->name, '\''));
    }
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
    if (slot->role == Role::input || slot->role == Role::host_output) continue;
    const auto bytes = static_cast<std::int64_t>(slot->bytes);
    buffers.push_back({slot->data, bytes, {bytes}});
  }
  return buffers;
}

}  // namespace parity
