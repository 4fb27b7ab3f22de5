#include "programs/trace/library/host_steps.hpp"

#include <algorithm>
#include <utility>

#include "programs/trace/library/places.hpp"
#include "programs/trace/library/pools.hpp"
#include "programs/trace/library/read_watch.hpp"

namespace parity::trace {

// Beside a GPU, host Views are mirrors, until the program runs a kernel of its own on them.
bool HostSteps::is_active() const {
  return recorder_.wants_values() && (has_own_kernels_ || !recorder_.uses_gpu);
}

void HostSteps::mark_time(Activity activity) {
  if (recorder_.uses_gpu && !has_own_kernels_) return;
  const std::uint64_t now = Recorder::now_ns();
  recorder_.log().add(SpanRecord{activity, none, now, now});
}

void HostSteps::allocate(std::uintptr_t base, std::size_t bytes, std::string_view label) {
  mark_time(Activity::allocation);
  views_.allocate(base, bytes, label);
}

void HostSteps::release(std::uintptr_t base) {
  mark_time(Activity::allocation);
  const auto found = views_.all().find(base);
  if (found == views_.all().end()) return;
  for (const AllocationPointer& view : pieces_beside(views_.all(), *found->second)) release(view);
}

void HostSteps::release(const AllocationPointer& view) {
  if (running_) {
    note_reads(running_->span.kernel);
    std::vector<Look>& due = running_->due;
    const auto is_this = [&](const Look& look) { return look.array == view; };
    const auto look = std::find_if(due.begin(), due.end(), is_this);
    if (look != due.end()) view->memory->look_now(*look);
    due.erase(std::remove_if(due.begin(), due.end(), is_this), due.end());
  }
  reach_.forget(view);
  readers_.erase(view->number);
  unread_.erase(view->number);
  views_.release(view->base, is_active());
}

void HostSteps::release_all() {
  if (running_) note_reads(running_->span.kernel);
  while (!views_.all().empty()) views_.release(views_.all().begin()->first, is_active());
  own_memory_.release_all();
  for (const auto& [kernel, past] : kernels_) {
    if (past.may_write_elsewhere && !past.has_written) {
      recorder_.name_untraced("host memory that is neither a View nor from malloc or new");
    }
  }
}

void HostSteps::audit_all() {
  for (const auto& [base, view] : views_.all()) {
    const std::uint64_t before = view->hash;
    view->memory->look_now(recorder_.audit(view));
    if (view->hash != before && before != 0) reach_.note_stray_write(view);
  }
}

void HostSteps::begin_step(std::uint32_t kernel, Activity activity,
                           const std::vector<Target>& targets, const Allocation* source) {
  if (is_active() && recorder_.audit_is_due()) audit_all();
  Looks looks = recorder_.step(kernel, targets, 0);
  if (source != nullptr) recorder_.log().add(SourceRecord{source->number});
  for (const Look& before : looks.before) before.array->memory->look_now(before);
  recorder_.pause(Moment::before_step);
  for (const Look& before : looks.before) recorder_.keeper().keep_early(*before.array);
  running_.emplace().due = std::move(looks.after);
  running_->span = {activity, kernel, Recorder::now_ns(), 0};
}

void HostSteps::begin_kernel(const KokkosKernel& kernel, const void* frame) {
  if (depth_++ > 0) return;
  const bool is_own = !is_kokkos_own(kernel.label);
  has_own_kernels_ = has_own_kernels_ || is_own;
  if (recorder_.uses_gpu && !has_own_kernels_) return;
  if (!is_own) key_of_callers(true, kernel.reduces);
  // Some compilers name all of a function's lambdas alike.
  const bool is_nameless = kernel.label.find("<lambda") != std::string::npos;
  const std::uint32_t number = recorder_.log().kernel(
      Action::host_kernel, kernel.reduces, kernel.label,
      is_nameless ? '+' + std::to_string(key_of_callers(false, kernel.reduces)) : "");
  if (is_own) recorder_.add_launch_place(number, "");
  const KernelPast& past = kernels_[number];
  const bool looks_around = is_own && recorder_.wants_values();
  const bool is_power_of_two = (past.launches & (past.launches - 1)) == 0;
  // A kernel that writes such memory, or nothing that is seen, may write other memory next time.
  const bool seeks_arrays = looks_around && (past.launches < 2 || past.has_found_arrays ||
                                             (past.was_idle && is_power_of_two));
  constexpr int through_a_wrapper = 3;  // as a pointer to a std::function that holds a View

  std::vector<Target> targets;
  std::optional<Surroundings> surroundings;
  if (recorder_.wants_values()) {
    const bool goes_deep = seeks_arrays || (is_own && reach_.wants_depth(number));
    surroundings.emplace(frame, views_.all(),
                         goes_deep        ? through_a_wrapper
                         : kernel.reduces ? 1
                                          : 0,
                         kernel.reduces);
    for (const auto& [address, view] : surroundings->addresses()) {
      if (is_own) note_address(recorder_, *view, address);
    }
    targets = reach_.targets(number, is_own, *surroundings);
  }
  if (looks_around) {
    for (const AllocationPointer& block : own_memory_.enter()) targets.push_back({block});
  }
  begin_step(number, Activity::kernel, targets, nullptr);
  running_->is_own_kernel = is_own;
  running_->reduces = kernel.reduces && is_own;
  running_->seeks_arrays = seeks_arrays;
  if (!looks_around) return;
  if (recorder_.in_lockstep()) recorder_.add_numbers(number, surroundings->frames());
  if (seeks_arrays) surroundings->note_heap_blocks();
  running_->surroundings = std::move(surroundings);
  running_->span.start_ns = Recorder::now_ns();
  watch_reads(number);
}

void HostSteps::begin_copy(std::uintptr_t destination, std::uintptr_t source, std::size_t bytes,
                           bool fills) {
  if (depth_++ > 0 || (recorder_.uses_gpu && !has_own_kernels_)) return;
  const AllocationPointer from = allocation_at(views_.all(), source);
  const AllocationPointer to = allocation_at(views_.all(), destination);
  // A copy onto itself is how a program on the host "downloads" to a mirror.
  for (const AllocationPointer& piece : allocations_over(views_.all(), source, bytes)) {
    note_address(recorder_, *piece, source);
    const bool hands_over =
        piece->launched_on && (!to || destination == source || !to->launched_on);
    if (hands_over || !piece->launched_on) piece->memory->look_now(recorder_.audit(piece));
    const std::uintptr_t start = std::max(source, piece->data);
    if (!hands_over) continue;
    recorder_.hand_over(piece.get(),
                        to && destination != source ? Occasion::mirrored : Occasion::download,
                        start - piece->data, pointer_to(start),
                        std::min(source + bytes, piece->data + piece->bytes) - start);
  }
  if (destination == source) return;
  std::vector<Target> targets;
  for (const AllocationPointer& piece : allocations_over(views_.all(), destination, bytes)) {
    note_address(recorder_, *piece, destination);
    targets.push_back({piece});
    if (!fills || bytes < piece->bytes || !std::exchange(piece->launched_on, false)) continue;
    piece->memory->look_now(recorder_.audit(piece));
    recorder_.pause(Moment::before_release, piece->number);
    recorder_.keeper().keep_array(*piece, Occasion::cleared, recorder_.steps());
  }
  const Action action = fills ? Action::fill : from ? Action::copy : Action::upload;
  begin_step(recorder_.log().kernel(action, false, "", ""), Activity::copy, targets, from.get());
}

// An array that another kernel reads is a means to an end. Each writer and reader is tried once.
void HostSteps::watch_reads(std::uint32_t kernel) {
  constexpr std::size_t most_tries = 256;
  std::vector<AllocationPointer>& watched = running_->watched;
  for (auto look = running_->due.rbegin();
       look != running_->due.rend() && watched.size() < most_watched; ++look) {
    const Allocation& array = *look->array;
    Readers& readers = readers_[array.number];
    if (!array.launched_on && std::exchange(readers.hash, array.hash) != array.hash) {
      readers.writer = none;
      if (readers.writers_read.count(none) == 0) unread_.insert(array.number);
    }
    if (unread_.count(array.number) == 0) continue;
    if (readers.writer != kernel && readers.tried.size() < most_tries &&
        readers.tried.emplace(readers.writer, kernel).second) {
      watched.push_back(look->array);
    }
  }
  if (!watched.empty()) begin_read_watch(watched, !recorder_.uses_gpu && !launcher_rank());
}

void HostSteps::note_reads(std::uint32_t kernel) {
  if (running_->watched.empty()) return;
  for (const std::size_t place : end_read_watch()) {
    const std::uint32_t array = running_->watched[place]->number;
    recorder_.log().add(ReadRecord{kernel, array});
    readers_[array].writers_read.insert(readers_[array].writer);
    unread_.erase(array);
  }
  running_->watched.clear();
}

/// Gives whether the step changed any array.
bool HostSteps::look_after_step(std::uint32_t kernel) {
  constexpr int generations_watched = 2;
  bool changed = false;
  for (const Look& look : running_->due) {
    Allocation& array = *look.array;
    const std::uint64_t before = array.hash;
    array.memory->look_now(look);
    if (array.hash == before) continue;
    changed = true;
    if (running_->is_own_kernel && array.memory != &own_memory_)
      reach_.note_write(kernel, look.array);
    array.launched_on = array.launched_on || running_->is_own_kernel;
    Readers& readers = readers_[array.number];
    readers.writer = kernel;
    readers.hash = array.hash;
    if (readers.writers_read.count(kernel) == 0 && array.memory != &own_memory_ &&
        recorder_.keeper().generation_of(array) < generations_watched) {
      unread_.insert(array.number);
    } else {
      unread_.erase(array.number);
    }
  }
  return changed;
}

/// Gives whether any is new.
bool HostSteps::adopt_own_memory(const std::vector<Stretch>& changed, KernelPast& past) {
  bool found = false;
  const std::uint32_t step = recorder_.steps() - 1;
  for (const Stretch& stretch : changed) {
    const auto holds_it = [&](const Stretch& block) {
      return stretch.start - block.start < block.bytes;
    };
    if (std::none_of(changed.begin(), changed.end(), holds_it)) {
      past.may_write_elsewhere = true;
    } else if (const AllocationPointer array =
                   stretch.bytes > 0 ? own_memory_.adopt(stretch) : nullptr) {
      array->memory->look_now({array, step, false, step, nullptr, {}});
      found = true;
    }
  }
  return found;
}

void HostSteps::end_step(const void* frame) {
  depth_ = std::max(depth_ - 1, 0);
  if (depth_ > 0 || !running_) return;
  Running& step = *running_;
  const std::uint32_t kernel = step.span.kernel;
  note_reads(kernel);
  step.span.end_ns = Recorder::now_ns();
  KernelPast& past = kernels_[kernel];
  std::optional<Stretch> value;
  if (step.surroundings && step.reduces)
    value = step.surroundings->reduction_value(frame, past.value);
  const bool changed = look_after_step(kernel) || value;
  past.has_found_arrays =
      step.seeks_arrays &&
      adopt_own_memory(step.surroundings->changed_arrays(!changed || own_memory_.is_used()), past);
  reach_.end_launch(kernel, changed);
  past.was_idle = !changed;
  past.has_written = past.has_written || changed || past.has_found_arrays;
  ++past.launches;
  recorder_.log().add(step.span);
  recorder_.pause(Moment::after_step);
  for (const Look& look : step.due) recorder_.keeper().keep_early(*look.array);
  if (value) {
    recorder_.hand_over(nullptr, Occasion::reduction, 0, pointer_to(value->start), value->bytes);
  }
  if (recorder_.wants_values()) recorder_.log().flush();
  own_memory_.leave();
  running_.reset();
}

}  // namespace parity::trace
