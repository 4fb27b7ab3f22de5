#include "programs/trace/library/cuda/gpu_arrays.hpp"

#include <algorithm>
#include <utility>

#include "programs/trace/library/host_memory.hpp"
#include "programs/trace/library/pools.hpp"
#include "programs/trace/library/surroundings.hpp"
#include "programs/trace/library/sweep.hpp"

namespace parity::trace {
namespace {

/// A header is the address of a record, which holds the header's own address, and then the label.
/// So Views are known also in a Kokkos that loads no tool.
std::optional<std::string> label_in_header(const char* header, std::uintptr_t base) {
  std::uintptr_t record = 0;
  std::memcpy(&record, header, sizeof(record));
  std::array<std::uintptr_t, 6> words{};
  read_safely(record, words.data(), sizeof(words));
  if (std::find(words.begin(), words.end(), base) == words.end()) return std::nullopt;
  const char* label = header + sizeof(record);
  return std::string(label, strnlen(label, view_header_bytes - sizeof(record)));
}

}  // namespace

GpuArrays::~GpuArrays() {
  for (const auto& [base, array] : arrays_) recorder_.forget(*array);
}

void GpuArrays::allocate(const Call& call) {
  if (call.address == 0 || call.bytes == 0 || at(call.address)) return;
  const Api& cuda = api();
  if (call.in_stream_order) {
    const bool ordered = recorder_.orders_streams();
    if (ordered) scanner_.enter(call.stream);
    cuda.check(cuda.cuMemsetD8Async(call.address, recorder_.fill(), call.bytes, call.stream));
    if (ordered) scanner_.look({}, call.stream);
  } else if (!call.may_hold_values) {
    cuda.check(
        cuda.cuMemsetD8Async(call.address, recorder_.fill(), call.bytes, scanner_.own_stream()));
    cuda.check(cuda.cuStreamSynchronize(scanner_.own_stream()));
  }
  arrays_[call.address] = recorder_.allocate(*this, call.address, call.bytes);
  untouched_.insert(call.address);
  cut_if_asked(recorder_, arrays_[call.address], arrays_);
}

AllocationPointer GpuArrays::adopt(const DeviceVariable& variable) {
  if (at(variable.address)) return nullptr;
  const AllocationPointer array = recorder_.allocate(*this, variable.address, variable.bytes);
  recorder_.label(*array, variable.name, false);
  variables_[variable.address];
  return arrays_[variable.address] = array;
}

/// Streams that were left as they are may have steps that no look has followed.
void GpuArrays::wait_for_steps() {
  if (!recorder_.orders_streams()) api().check(api().cuCtxSynchronize());
}

void GpuArrays::release(const Call& call) {
  // One call may unmap several mappings.
  const AllocationPointer first = at(call.address);
  const std::uintptr_t end = std::max(call.address + std::max<std::size_t>(call.bytes, 1),
                                      first ? first->pool + first->pool_bytes : 0);
  for (auto found = arrays_.lower_bound(call.address); found != arrays_.end() && found->first < end;
       found = arrays_.erase(found)) {
    const AllocationPointer& array = found->second;
    untouched_.erase(array->base);
    const bool waits = !call.in_stream_order || recorder_.in_lockstep() ||
                       recorder_.keeper().has_room_for(*array, Occasion::freed);
    if (!array->internal) {
      if (!call.in_stream_order) wait_for_steps();
      scanner_.look({recorder_.audit(array)},
                    call.in_stream_order ? call.stream : scanner_.own_stream());
      if (waits) scanner_.settle();
    }
    recorder_.release(*array);
  }
}

void GpuArrays::before_unload() {
  if (!variables_.empty()) wait_for_steps();
  for (auto& [address, values] : variables_) {
    const AllocationPointer& array = arrays_.at(address);
    look_now(recorder_.audit(array));
    values.resize(array->bytes);
    read(*array, 0, values.size(), values.data());
  }
}

void GpuArrays::after_unload() {
  for (auto variable = variables_.begin(); variable != variables_.end();) {
    const auto& [address, values] = *variable;
    char first = 0;
    if (api().cuMemcpyDtoHAsync(&first, address, 1, scanner_.own_stream()) == CUDA_SUCCESS) {
      api().check(api().cuStreamSynchronize(scanner_.own_stream()));
      ++variable;
      continue;
    }
    const AllocationPointer array = arrays_.extract(address).mapped();
    HostMemory copy(recorder_);
    array->memory = &copy;
    array->data = reinterpret_cast<std::uintptr_t>(values.data());
    recorder_.release(*array);
    variable = variables_.erase(variable);
  }
}

void GpuArrays::keep_early_states(const std::vector<Look>& looks) {
  bool settled = recorder_.in_lockstep();
  for (const Look& look : looks) {
    Allocation& array = *look.array;
    if (!recorder_.keeper().wants_early(array)) continue;
    if (!settled && !array.is_varied && array.waits_for_early_state-- <= 0) continue;
    if (!std::exchange(settled, true)) scanner_.settle();
    recorder_.keeper().keep_early(array);
  }
}

void GpuArrays::keep_before_clearing(const AllocationPointer& array) {
  if (recorder_.in_lockstep() || recorder_.keeper().has_room_for(*array, Occasion::cleared)) {
    look_now(recorder_.audit(array));
    recorder_.pause(Moment::before_release, array->number);
  }
  recorder_.keeper().keep_array(*array, Occasion::cleared, recorder_.steps());
}

std::vector<Look> GpuArrays::audit_all() {
  std::vector<Look> looks;
  for (const auto& [base, array] : arrays_) {
    if (!array->internal) looks.push_back(recorder_.audit(array));
  }
  return looks;
}

void GpuArrays::keep_all() {
  wait_for_steps();
  scanner_.look(audit_all(), scanner_.own_stream());
  scanner_.settle();
  for (const auto& [base, array] : arrays_) {
    if (array->internal) continue;
    recorder_.pause(Moment::before_release, array->number);
    recorder_.keeper().keep_array(*array, Occasion::freed, recorder_.steps());
  }
}

void GpuArrays::label(std::uintptr_t base, std::string_view label) {
  const auto found = arrays_.find(base);
  if (found != arrays_.end()) recorder_.label(*found->second, label, is_kokkos_own(label));
}

bool GpuArrays::takes_header(const Call& call, Allocation& array) {
  if (untouched_.erase(array.base) == 0 || call.address != array.base ||
      call.bytes != view_header_bytes) {
    return false;
  }
  const std::optional<std::string> own = label_in_header(pointer_to(call.source), array.base);
  if (!own && array.label.empty()) return false;
  const std::string label = array.label.empty() ? *own : array.label;
  array.data += view_header_bytes;
  array.bytes -= view_header_bytes;
  recorder_.label(array, label, is_kokkos_own(label) || array.bytes == 0);
  cut_if_asked(recorder_, at(array.base), arrays_);
  return true;
}

void GpuArrays::set_aside() {
  for (const auto& [base, array] : arrays_) {
    if (array->launched_on || array->internal || !array->label.empty()) continue;
    set_aside_.insert(array->number);
    recorder_.label(*array, "", true);
  }
}

void GpuArrays::claim(Allocation& array) {
  if (set_aside_.erase(array.number) == 0) return;
  recorder_.label(array, "", false);
  array.skipped_since = recorder_.steps();
}

void GpuArrays::read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) {
  const Api& cuda = api();
  scanner_.enter(scanner_.own_stream());
  cuda.check(cuda.cuMemcpyDtoHAsync(into, array.data + offset, bytes, scanner_.own_stream()));
  cuda.check(cuda.cuStreamSynchronize(scanner_.own_stream()));
}

void GpuArrays::write(const Allocation& array, const char* from) {
  const Api& cuda = api();
  scanner_.enter(scanner_.own_stream());
  cuda.check(cuda.cuMemcpyHtoDAsync(array.data, from, array.bytes, scanner_.own_stream()));
  cuda.check(cuda.cuStreamSynchronize(scanner_.own_stream()));
  // The host reads so little sooner than the GPU gives this program another turn.
  constexpr std::size_t few_bytes = 256 << 10;
  if (array.bytes <= few_bytes)
    just_written_ = quick_fingerprint(from, array.bytes, unset_half(recorder_.fill()));
}

void GpuArrays::look_now(const Look& look) {
  if (const auto print = std::exchange(just_written_, std::nullopt))
    return recorder_.observe(look, *print);
  scanner_.look({look}, scanner_.own_stream());
  scanner_.settle();
}

}  // namespace parity::trace
