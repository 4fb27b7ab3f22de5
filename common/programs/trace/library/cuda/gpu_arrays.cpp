#include "programs/trace/library/cuda/gpu_arrays.hpp"

#include <algorithm>
#include <utility>

namespace parity::trace {
namespace {

/// Kokkos puts this before a View's elements.
constexpr std::size_t view_header_bytes = 128;

/// Neither an address nor small integers.
bool may_be_real(std::uint64_t word) {
  const auto is_small = [](std::uint32_t half) { return half + (1U << 19) < (1U << 24); };
  const std::uint32_t high = word >> 32;
  return !is_small(high) || (high < 0x100 && !is_small(static_cast<std::uint32_t>(word)));
}

std::vector<std::uint64_t> words_at(const void* data, std::size_t bytes) {
  std::vector<std::uint64_t> words((bytes + 7) / 8);
  if (bytes > 0) std::memcpy(words.data(), data, bytes);
  return words;
}

bool is_on_gpu(std::uintptr_t address) {
  unsigned type = 0;
  return api().cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) ==
             CUDA_SUCCESS &&
         type != CU_MEMORYTYPE_HOST;
}

}  // namespace

// Zeros make what the program never writes the same on both sides.
void GpuArrays::allocate(const Call& call) {
  if (call.address == 0 || call.bytes == 0) return;
  const Api& cuda = api();
  CUstream stream = call.in_stream_order ? call.stream : scanner_.own_stream();
  if (call.in_stream_order) scanner_.enter(stream);
  cuda.check(cuda.cuMemsetD8Async(call.address, 0, call.bytes, stream));
  if (call.in_stream_order) {
    scanner_.look({}, stream);
  } else {
    cuda.check(cuda.cuStreamSynchronize(stream));
  }
  arrays_[call.address] = recorder_.allocate(call.address, call.bytes);
}

void GpuArrays::release(const Call& call) {
  shared_.erase(call.address);
  const auto found = arrays_.find(call.address);
  if (found == arrays_.end()) return;
  const AllocationPointer array = found->second;
  arrays_.erase(found);
  if (!array->internal) {
    scanner_.look({recorder_.audit(array)},
                  call.in_stream_order ? call.stream : scanner_.own_stream());
    if (!call.in_stream_order) scanner_.settle();
  }
  recorder_.log().add(ReleaseRecord{array->number});
}

void GpuArrays::label(std::uintptr_t base, std::string_view label) {
  if (is_kokkos_own(label)) shared_.erase(base);
  const auto found = arrays_.find(base);
  if (found == arrays_.end()) return;
  Allocation& array = *found->second;
  recorder_.label(array, label, is_kokkos_own(label));
  just_labelled_ = {base, std::string(label)};
}

// Kokkos's versions differ in whether the size that they report counts the header, but each uploads
// one straight after the allocation.
bool GpuArrays::takes_header(const Call& call, Allocation& array) {
  const auto [base, label] = std::exchange(just_labelled_, {});
  if (call.kind != Call::Kind::copy || call.address != base || call.bytes != view_header_bytes) {
    return false;
  }
  array.data += view_header_bytes;
  array.bytes -= view_header_bytes;
  recorder_.label(array, label, array.internal || array.bytes == 0);
  return true;
}

void GpuArrays::drop_kokkos_own() {
  constexpr std::size_t most_bytes = 16 << 20;
  for (const auto& [base, array] : arrays_) {
    if (!array->uploaded && array->bytes <= most_bytes) recorder_.label(*array, "", true);
  }
  shared_.clear();
}

const std::optional<GpuArrays::Layout>& GpuArrays::layout_of(CUfunction function) {
  const auto [entry, is_new] = layouts_.try_emplace(function);
  for (const auto query : {api().function_argument, api().kernel_argument}) {
    if (!is_new || query == nullptr || (entry->second && !entry->second->empty())) continue;
    Layout layout;
    std::size_t place = 0;
    std::size_t bytes = 0;
    CUresult status = CUDA_SUCCESS;
    while ((status = query(function, layout.size(), &place, &bytes)) == CUDA_SUCCESS) {
      layout.emplace_back(place, bytes);
    }
    if (status == CUDA_ERROR_INVALID_VALUE) entry->second = layout;
  }
  return entry->second;
}

std::optional<GpuArrays::Words> GpuArrays::arguments_of(const Call& call) {
  if (call.kind != Call::Kind::launch) return std::nullopt;
  const void* buffer = nullptr;
  std::size_t size = 0;
  for (void** entry = call.extra; entry != nullptr && *entry != CU_LAUNCH_PARAM_END; entry += 2) {
    if (*entry == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = entry[1];
    if (*entry == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<std::size_t*>(entry[1]);
  }
  if (call.arguments == nullptr) return words_at(buffer, buffer != nullptr ? size : 0);
  const std::optional<Layout>& layout = layout_of(call.function);
  if (!layout) return std::nullopt;
  Words words;
  for (std::size_t index = 0; index < layout->size(); ++index) {
    const auto [place, bytes] = (*layout)[index];
    words.resize(std::max(words.size(), (place + bytes + 7) / 8));
    std::memcpy(reinterpret_cast<char*>(words.data()) + place, call.arguments[index], bytes);
  }
  return words;
}

void GpuArrays::record_numbers(std::uint32_t kernel, const Words& arguments) {
  Words& last = last_arguments_[kernel];
  int allowed = last.empty() ? 64 : 8;
  last.resize(arguments.size());
  for (std::size_t word = 0; word < arguments.size() && allowed > 0; ++word) {
    if (arguments[word] == last[word] || !may_be_real(arguments[word])) continue;
    last[word] = arguments[word];
    recorder_.log().add(ArgumentRecord{word, arguments[word]});
    --allowed;
  }
}

bool GpuArrays::is_shared(std::uintptr_t address) const {
  const auto after = shared_.upper_bound(address);
  return after != shared_.begin() &&
         address - std::prev(after)->first < std::prev(after)->second.bytes;
}

void GpuArrays::follow(std::uintptr_t address, std::uint32_t word, std::vector<Target>& targets) {
  if (is_shared(address)) {
    Shared& shared = std::prev(shared_.upper_bound(address))->second;
    if (shared.what != nullptr) recorder_.name_untraced(std::exchange(shared.what, nullptr));
    return;
  }
  const AllocationPointer array = allocation_at(arrays_, address);
  const auto is_it = [&](const Target& target) { return target.array == array; };
  if (!array || array->internal || std::any_of(targets.begin(), targets.end(), is_it)) return;
  targets.push_back({array, word});
  for (const std::uintptr_t next : array->points_to) follow(next, none, targets);
}

void GpuArrays::begin_launch(const Call& call, std::uint32_t kernel) {
  std::optional<Words> arguments = arguments_of(call);
  std::vector<Target> targets;
  if (arguments) {
    arguments->insert(arguments->end(), staged_.begin(), staged_.end());
    for (std::uint32_t word = 0; word < arguments->size(); ++word) {
      follow((*arguments)[word], word, targets);
    }
    for (const auto& [symbol, pointers] : in_symbols_) {
      for (const std::uintptr_t pointer : pointers) follow(pointer, none, targets);
    }
    for (const Target& target : targets) recorder_.add_reach(kernel, *target.array);
  } else {
    for (const auto& [base, shared] : shared_) follow(base, none, targets);
  }
  staged_.clear();
  const bool takes_all = targets.empty() || recorder_.is_thorough();
  for (const auto& [base, array] : arrays_) {
    if (takes_all || array->exposed) follow(base, none, targets);
  }
  begin_step(call, kernel, targets);
  if (arguments) record_numbers(kernel, *arguments);
}

std::set<std::uintptr_t> GpuArrays::pointers_in(const Words& words) const {
  std::set<std::uintptr_t> pointers;
  for (const std::uint64_t word : words) {
    if (word >> 56 != 0 || word >> 32 == 0) continue;
    if (is_shared(word) || allocation_at(arrays_, word)) pointers.insert(word);
  }
  return pointers;
}

void GpuArrays::note_upload(const Call& call, Allocation* destination) {
  constexpr std::size_t most_bytes = 64 << 10;
  const Words words =
      words_at(same_bits<const void*>(call.source), std::min(call.bytes, most_bytes));
  if (destination != nullptr && !destination->internal) {
    destination->uploaded = true;
    destination->points_to.merge(pointers_in(words));
  } else if (!kokkos_kernels().empty()) {
    staged_.insert(staged_.end(), words.begin(), words.end());
  } else if (destination == nullptr) {
    in_symbols_[call.address] = pointers_in(words);
    if (in_symbols_[call.address].empty()) in_symbols_.erase(call.address);
  }
}

void GpuArrays::begin_copy_or_fill(const Call& call) {
  const AllocationPointer to = allocation_at(arrays_, call.address);
  const AllocationPointer from = allocation_at(arrays_, call.source);
  if (to && (takes_header(call, *to) || call.address < to->data)) return;
  const bool copies = call.kind == Call::Kind::copy;
  const bool from_gpu = copies && (from || is_on_gpu(call.source));
  if (copies && !from_gpu && (to || is_on_gpu(call.address))) note_upload(call, to.get());
  if (from && to) to->points_to.insert(from->points_to.begin(), from->points_to.end());
  if (from && !to) recorder_.log().add(DownloadRecord{from->number});
  if (from_gpu && !from && !is_shared(call.source)) {
    recorder_.name_untraced("__device__ variables, or another process's memory");
  }
  if (!to || to->internal) return;
  const Action action = !copies ? Action::fill : from_gpu ? Action::copy : Action::upload;
  begin_step(call, recorder_.log().kernel(action, false, "", ""), {{to}});
}

std::vector<Look> GpuArrays::audit_all() {
  std::vector<Look> looks;
  for (const auto& [base, array] : arrays_) {
    if (!array->internal) looks.push_back(recorder_.audit(array));
  }
  return looks;
}

void GpuArrays::begin_step(const Call& call, std::uint32_t kernel,
                           const std::vector<Target>& targets) {
  if (recorder_.audit_is_due()) scanner_.look(audit_all(), call.stream);
  Looks looks = recorder_.step(kernel, targets, call.threads);
  scanner_.look(looks.before, call.stream);
  due_ = std::move(looks.after);
}

void GpuArrays::end_step(const Call& call) {
  if (!due_.empty()) scanner_.look(std::exchange(due_, {}), call.stream);
}

void GpuArrays::settle() {
  scanner_.look(audit_all(), scanner_.own_stream());
  scanner_.settle();
}

}  // namespace parity::trace
