#include "programs/trace/library/cuda/gpu_steps.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "programs/trace/library/pools.hpp"

namespace parity::trace {
namespace {

bool is_on_gpu(std::uintptr_t address) {
  unsigned type = 0;
  return api().cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) ==
             CUDA_SUCCESS &&
         type != CU_MEMORYTYPE_HOST;
}

}  // namespace

void GpuSteps::kokkos_has_started() {
  if (std::exchange(kokkos_has_started_, true)) return;
  arrays_.set_aside();
  mapped_.set_aside();
}

void GpuSteps::forget_modules() {
  arguments_.forget_functions();
  variables_.forget_modules();
  launched_.clear();
}

void GpuSteps::follow(std::uintptr_t address, std::uint32_t word, const Launch& launch,
                      std::vector<Target>& targets) {
  const AllocationPointer array =
      mapped_.holds(address) ? mapped_.reach(address, launch.reduces) : arrays_.at(address);
  if (!array) return;
  if (word != none && !launch.reduces && !launch.is_kokkos_own) arrays_.claim(*array);
  if (word != none) note_address(recorder_, *array, address);
  const auto is_it = [&](const Target& target) { return target.array == array; };
  if (array->internal || std::any_of(targets.begin(), targets.end(), is_it)) return;
  targets.push_back({array, word});
  for (const std::uintptr_t next : array->points_to) follow(next, none, launch, targets);
  for (const AllocationPointer& piece : pieces_beside(arrays_.all(), *array))
    follow(piece->data, none, launch, targets);
}

// Three programs take turns on the GPU, so each wait for it costs more than a look at a few MB.
bool GpuSteps::looks_at_all() const {
  constexpr std::size_t few_arrays = 256;
  constexpr std::size_t few_bytes = 32 << 20;
  if (!recorder_.in_lockstep() || arrays_.all().size() > few_arrays) return false;
  std::size_t bytes = 0;
  for (const auto& [base, array] : arrays_.all()) bytes += array->internal ? 0 : array->bytes;
  return bytes <= few_bytes;
}

void GpuSteps::begin_launch(const Call& call, const Launch& launch) {
  std::optional<Words> arguments = arguments_.of(call);
  std::vector<Target> targets;
  if (arguments) {
    arguments->insert(arguments->end(), staged_.begin(), staged_.end());
    for (std::uint32_t word = 0; word < arguments->size(); ++word) {
      follow((*arguments)[word], word, launch, targets);
    }
  } else {
    for (const std::uintptr_t base : mapped_.bases()) follow(base, none, launch, targets);
  }
  staged_.clear();
  // What every kernel can reach is no sign of a race.
  const bool concurrent = order_.add_step(call.stream, launch.kernel, targets);
  const bool points_nowhere = targets.empty();
  for (const auto& [symbol, pointers] : in_symbols_) {
    for (const std::uintptr_t pointer : pointers) follow(pointer, none, launch, targets);
  }
  if (launched_.count(call.function) > 0) {
    for (const DeviceVariable& variable : variables_.of(call.function)) {
      follow(variable.address, none, launch, targets);
    }
  }
  for (const Target& target : targets) {
    if (arguments) recorder_.add_reach(launch.kernel, *target.array);
    target.array->launched_on = target.array->launched_on || !launch.is_kokkos_own;
  }
  const bool takes_all = points_nowhere || recorder_.is_thorough() || looks_at_all();
  for (const auto& [base, array] : arrays_.all()) {
    if (takes_all || array->exposed) {
      follow(base, none, launch, targets);
    }
  }
  begin_step(call, launch.kernel, targets, concurrent);
  if (arguments) recorder_.add_numbers(launch.kernel, *arguments);
  mapped_.begin_launch();
}

std::set<std::uintptr_t> GpuSteps::pointers_in(const Words& words) {
  std::set<std::uintptr_t> pointers;
  for (const std::uint64_t word : words) {
    if (word >> 56 != 0 || word >> 32 == 0) continue;
    if (mapped_.holds(word) || arrays_.at(word)) pointers.insert(word);
  }
  return pointers;
}

void GpuSteps::note_upload(const Call& call, Allocation* destination) {
  constexpr std::size_t most_bytes = 64 << 10;
  const Words words = words_at(pointer_to(call.source), std::min(call.bytes, most_bytes));
  if (destination != nullptr && !destination->internal) {
    destination->points_to.merge(pointers_in(words));
  } else if (!kokkos_kernels().empty()) {
    staged_.insert(staged_.end(), words.begin(), words.end());
  } else if (destination == nullptr) {
    in_symbols_[call.address] = pointers_in(words);
  }
}

void GpuSteps::begin_copy_or_fill(const Call& call) {
  const AllocationPointer to = arrays_.at(call.address);
  const AllocationPointer from = arrays_.at(call.source);
  const bool copies = call.kind == Call::Kind::copy;
  const bool from_gpu = copies && (from || is_on_gpu(call.source));
  if (to && copies && !from_gpu && arrays_.takes_header(call, *to)) {
    if (!to->internal) kokkos_has_started();
    return;
  }
  if ((to && call.address < to->data) || (from && call.source < from->data)) return;
  for (const AllocationPointer& array : {to, from}) {
    if (array && kokkos_kernels().empty()) arrays_.claim(*array);
    if (array) note_address(recorder_, *array, array == to ? call.address : call.source);
  }
  if (copies && !from_gpu && (to || is_on_gpu(call.address))) note_upload(call, to.get());
  if (from_gpu && !from && !mapped_.holds(call.source)) {
    recorder_.name_untraced("device memory that the process did not allocate");
  }
  std::vector<Target> touched;
  for (const AllocationPointer& array : {to, from}) {
    if (array && !array->internal) touched.push_back({array});
  }
  if (touched.empty()) return;
  const Action action = !copies ? Action::fill : from_gpu ? Action::copy : Action::upload;
  const std::uint32_t kernel = recorder_.log().kernel(action, false, "", "");
  const bool concurrent = order_.add_step(call.stream, kernel, touched);
  if (!to || to->internal) return;
  std::vector<Target> targets;
  for (const AllocationPointer& piece :
       allocations_over(arrays_.all(), call.address, call.extent())) {
    targets.push_back({piece});
    if (from) {
      piece->points_to.insert(from->points_to.begin(), from->points_to.end());
      piece->launched_on = piece->launched_on || from->launched_on;
    }
    if (!copies && call.bytes >= piece->bytes && std::exchange(piece->launched_on, false) &&
        (!concurrent || recorder_.orders_streams()) && !is_held()) {
      arrays_.keep_before_clearing(piece);
    }
  }
  begin_step(call, kernel, targets, concurrent, from.get());
}

void GpuSteps::expose(std::uintptr_t address) {
  const AllocationPointer array = arrays_.at(address);
  if (!array) return;
  for (const AllocationPointer& piece : pieces_beside(arrays_.all(), *array)) piece->exposed = true;
}

// Most such calls end at once. One that does not may be waiting for this very thread.
void GpuSteps::begin_hold(CUstream stream) {
  constexpr int most_polls = 1000;
  if (is_held()) return;
  for (int poll = 0; poll < most_polls; ++poll) {
    if (api().cuStreamQuery(stream) != CUDA_ERROR_NOT_READY) return;
    usleep(poll < 100 ? 10 : 1000);
  }
  if (hold_ == nullptr) api().check(api().cuEventCreate(&hold_, CU_EVENT_DISABLE_TIMING));
  api().check(api().cuEventRecord(hold_, stream));
  held_stream_ = stream;
}

bool GpuSteps::is_held() {
  if (held_stream_ != nullptr && api().cuEventQuery(hold_) != CUDA_ERROR_NOT_READY)
    held_stream_ = nullptr;
  return held_stream_ != nullptr;
}

/// Pinned memory can be looked at only once the stream has come so far.
void GpuSteps::look(const std::vector<Look>& looks, CUstream stream) {
  std::vector<Look> on_gpu;
  std::copy_if(looks.begin(), looks.end(), std::back_inserter(on_gpu),
               [](const Look& look) { return !look.array->on_host; });
  arrays_.scanner().look(on_gpu, stream);
  if (recorder_.in_lockstep()) arrays_.scanner().settle();
  if (on_gpu.size() == looks.size()) return;
  api().check(api().cuStreamSynchronize(stream));
  for (const Look& look : looks) {
    if (look.array->on_host) look.array->memory->look_now(look);
  }
}

void GpuSteps::begin_step(const Call& call, std::uint32_t kernel,
                          const std::vector<Target>& targets, bool concurrent,
                          const Allocation* source) {
  // A look would put the streams in order.
  if (concurrent && !recorder_.orders_streams()) return recorder_.step_unseen(kernel, targets);
  // Nothing may wait for a held stream, or be put in order behind it.
  if (is_held()) return recorder_.step_unseen(kernel, targets);
  if (recorder_.audit_is_due()) look(arrays_.audit_all(), call.stream);
  Looks looks = recorder_.step(kernel, targets, call.threads, looks_at_all());
  if (source != nullptr) recorder_.log().add(SourceRecord{source->number});
  if (!looks.before.empty() || !recorder_.in_lockstep()) look(looks.before, call.stream);
  recorder_.pause(Moment::before_step);
  running_ = {kernel, std::move(looks.after)};
}

// A module is surely loaded only after a launch. What a variable was given at the start, or by an
// upload, is not that launch's work.
void GpuSteps::find_variables(const Call& call) {
  if (call.kind != Call::Kind::launch || !launched_.insert(call.function).second) return;
  const std::uint32_t step = recorder_.steps() - 1;
  for (const DeviceVariable& variable : variables_.of(call.function)) {
    const auto upload = in_symbols_.lower_bound(variable.address);
    const bool uploaded =
        upload != in_symbols_.end() && upload->first < variable.address + variable.bytes;
    const bool is_new = arrays_.adopt(variable) != nullptr;
    const AllocationPointer array = arrays_.at(variable.address);
    array->launched_on = true;
    recorder_.add_reach(running_->kernel, *array);
    const auto is_it = [&](const Look& look) { return look.array == array; };
    if (std::any_of(running_->due.begin(), running_->due.end(), is_it)) continue;
    running_->due.push_back(
        {array, step, is_new && (uploaded || variable.initialised), step, nullptr, {}});
  }
}

void GpuSteps::hand_over_download(const Call& call) {
  const AllocationPointer from = arrays_.at(call.source);
  if (!from || call.source < from->data || arrays_.at(call.address) || is_on_gpu(call.address) ||
      call.address == 0) {
    return;
  }
  const bool in_reduction = !kokkos_kernels().empty() && kokkos_kernels().back().reduces;
  if (from->internal && !in_reduction) return;
  if (call.in_stream_order && is_held())
    return recorder_.name_untraced("a copy to the host while a stream waits for the host");
  if (call.in_stream_order) api().check(api().cuStreamSynchronize(call.stream));
  if (from->internal)
    return recorder_.hand_over(nullptr, Occasion::reduction, 0, pointer_to(call.address),
                               call.bytes);
  for (const AllocationPointer& piece :
       allocations_over(arrays_.all(), call.source, call.extent())) {
    if (piece->is_unseen && !is_held()) arrays_.look_now(recorder_.audit(piece));
    const std::uintptr_t start = std::max(call.source, piece->data);
    if (call.bytes > 0) {
      recorder_.hand_over(piece.get(), Occasion::download, start - piece->data,
                          pointer_to(call.address + start - call.source),
                          std::min(call.source + call.bytes, piece->data + piece->bytes) - start);
    } else {
      std::string whole(piece->bytes, '\0');
      arrays_.read(*piece, 0, whole.size(), whole.data());
      recorder_.hand_over(piece.get(), Occasion::download, 0, whole.data(), whole.size());
    }
  }
}

void GpuSteps::end_step(const Call& call, bool succeeded) {
  if (running_) {
    if (succeeded) find_variables(call);
    const std::vector<Look> due = std::exchange(running_, std::nullopt)->due;
    std::vector<std::pair<AllocationPointer, std::uint64_t>> pinned;
    for (const Look& look : due) {
      if (look.array->on_host) pinned.emplace_back(look.array, look.array->hash);
    }
    look(due, call.stream);
    recorder_.pause(Moment::after_step);
    arrays_.keep_early_states(due);
    for (const auto& [array, hash] : pinned) {
      if (array->hash == hash) continue;
      recorder_.hand_over(array.get(), Occasion::download, 0, pointer_to(array->data),
                          array->bytes);
    }
  }
  if (mapped_.awaits_value() && !is_held()) api().check(api().cuStreamSynchronize(call.stream));
  mapped_.hand_over_value();
  if (succeeded && call.kind == Call::Kind::copy) hand_over_download(call);
}

}  // namespace parity::trace
