#include "programs/trace/library/recorder.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>

#include "core/system/cpu_name.hpp"
#include "programs/trace/library/places.hpp"

namespace parity::trace {
namespace {

std::atomic<bool> stopped{false};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Whether reading `bytes` would cost far more than the step, as for a halo update that is given
/// every field of a mesh.
bool is_too_costly(double bytes, double threads) {
  constexpr double free_on_host = 1 << 19;
  constexpr double free_on_gpu = 16 << 20;
  constexpr double bytes_per_thread = 512;
  return bytes > (threads == 0 ? free_on_host : std::max(free_on_gpu, bytes_per_thread * threads));
}

}  // namespace

Recorder::Recorder(const std::string& folder, const std::string& run, Rank rank)
    : log_(folder, run, rank),
      keeper_(log_, std::strtod(variable(keep_variable).c_str(), nullptr), run == values_run),
      wants_values_(run.rfind(times_prefix, 0) != 0),
      orders_streams_(run != again_run),
      thorough_(!variable(thorough_variable).empty()),
      wants_places_(run == values_run && variable(lockstep_variable).empty()),
      fill_(std::strtoul(variable(fill_variable).c_str(), nullptr, 10)) {
  if (!variable(lockstep_variable).empty()) {
    agent_.emplace(log_, variable(lockstep_variable), rank.rank);
  }
  std::ifstream words("/proc/self/cmdline");
  log_.add_fact("command", {std::istreambuf_iterator<char>(words), {}});
  std::error_code unknown;
  log_.add_fact("executable", std::filesystem::read_symlink("/proc/self/exe", unknown));
  log_.add_fact("cpu", cpu_name());
  log_.add_fact("fill", std::to_string(fill_));
}

std::uint64_t Recorder::now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Recorder* Recorder::get() {
  static Recorder* const recorder = []() -> Recorder* {
    if (variable(folder_variable).empty()) return nullptr;
    pthread_atfork(nullptr, nullptr, [] { stopped = true; });
    std::atexit(finish);
    return new Recorder(variable(folder_variable), variable(run_variable),
                        launcher_rank().value_or(Rank{}));
  }();
  return stopped ? nullptr : recorder;
}

void Recorder::finish() {
  Recorder* recorder = get();
  if (recorder == nullptr) return;
  const std::lock_guard lock(recorder->mutex);
  stopped = true;
  for (const auto& work : recorder->exit_work_) work();
  if (recorder->arrays_ > 0) recorder->keeper_.note_regions();
  recorder->log_.finish();
}

AllocationPointer Recorder::allocate(Memory& memory, std::uintptr_t base, std::size_t bytes) {
  auto array = std::make_shared<Allocation>();
  array->memory = &memory;
  array->number = arrays_++;
  array->base = array->data = base;
  array->bytes = bytes;
  array->born = array->unseen_since = steps_;
  log_.add(ArrayRecord{bytes});
  log_.add(RegionRecord{base, base + bytes + view_header_bytes});
  if (wants_places_) log_.add(PlaceRecord{none, array->number}, callers_in_program());
  return live_[array->number] = array;
}

void Recorder::add_launch_place(std::uint32_t kernel, std::string_view symbol) {
  if (wants_places_ && placed_kernels_.insert(kernel).second)
    log_.add(PlaceRecord{kernel, none}, callers_in_program(symbol));
}

void Recorder::label(Allocation& array, std::string_view label, bool internal) {
  array.label = label;
  array.internal = internal;
  log_.add(LabelRecord{array.bytes, array.number, internal ? Labelled::own : Labelled::by_program},
           label);
}

void Recorder::name_kind(const Allocation& array, std::string_view kind) {
  log_.add(LabelRecord{array.bytes, array.number, Labelled::kind}, kind);
}

void Recorder::release(const Allocation& array) {
  if (!array.internal) {
    pause(Moment::before_release, array.number);
    keeper_.keep_array(array, Occasion::freed, steps_);
  }
  log_.add(ReleaseRecord{array.number});
  forget(array);
}

void Recorder::pause(const PauseRecord& record, char* handover) {
  const auto find = [&](std::uint32_t number) {
    const auto found = live_.find(number);
    return found != live_.end() ? found->second : nullptr;
  };
  const bool in_step = record.moment <= Moment::after_step;
  const std::uint32_t step = in_step ? steps_ - 1 : steps_;
  agent_->pause(record, handover, find, [&](const AllocationPointer& array) {
    const bool was_exposed = array->exposed;
    array->memory->look_now({array, step, record.moment != Moment::after_step, step, nullptr, {}});
    array->exposed = was_exposed;
  });
}

void Recorder::pause(Moment moment, std::uint32_t array) {
  if (agent_) pause({moment, array, 0}, nullptr);
}

void Recorder::hand_over(const Allocation* array, Occasion occasion, std::size_t offset,
                         char* values, std::size_t bytes) {
  // More than this is no sum in parts, and its array is in lockstep already.
  constexpr std::size_t most_bytes = 1 << 20;
  if (agent_ && bytes <= most_bytes && occasion != Occasion::mirrored) {
    pause({Moment::handover, array != nullptr ? array->number : none, bytes}, values);
  }
  keeper_.keep_handover(array, occasion, offset, {values, bytes});
}

Look Recorder::audit(const AllocationPointer& array) {
  const std::uint32_t since = std::min(array->skipped_since, array->unseen_since);
  array->skipped_since = none;
  array->is_unseen = false;
  array->unseen_since = steps_;
  return {array, steps_, true, since, nullptr, std::exchange(array->skipped_by, {})};
}

bool Recorder::audit_is_due() const {
  constexpr std::uint32_t period = 2048;
  return steps_ >= 16 && (steps_ % period == 0 || (steps_ & (steps_ - 1)) == 0);
}

// Where looks are costly, an argument that a kernel has never changed is skipped. The array is
// then looked at before the next step that may write it, so no step is blamed for another's write.
Looks Recorder::step(std::uint32_t kernel, const std::vector<Target>& targets, double threads,
                     bool has_all_arrays) {
  constexpr std::size_t small_bytes = 16 << 10;
  constexpr double bytes_before_sparing = 1 << 30;
  constexpr std::size_t most_remembered = 1024;
  constexpr std::uint32_t by_array = 1U << 31;
  double bytes = 0;
  for (const Target& target : targets) bytes += static_cast<double>(target.array->bytes);
  bytes_in_reach_ += bytes;
  const bool costly = !thorough_ && !agent_ && targets.size() > 2 && is_too_costly(bytes, threads);
  const bool sparing = costly && bytes_in_reach_ > bytes_before_sparing;
  Looks looks;
  for (const auto& [array, word] : targets) {
    Habit* habit = nullptr;
    if (costly && array->bytes > small_bytes) {
      habit =
          &habits_[std::uint64_t{kernel} << 32 | (word != none ? word : by_array | array->number)];
    }
    if (sparing && habit != nullptr && !habit->writes && habit->looks_due == 0) {
      array->skipped_since = std::min(array->skipped_since, steps_);
      if (array->skipped_by.size() < most_remembered) array->skipped_by.push_back(habit);
      continue;
    }
    if (array->skipped_since != none || array->exposed || thorough_ ||
        (agent_ && !has_all_arrays)) {
      looks.before.push_back(audit(array));
    }
    looks.after.push_back({array, steps_, false, steps_, habit, {}});
    array->unseen_since = steps_ + 1;
  }
  step_unseen(kernel, {});
  return looks;
}

void Recorder::step_unseen(std::uint32_t kernel, const std::vector<Target>& targets) {
  for (const auto& [array, word] : targets) {
    array->skipped_since = std::min(array->skipped_since, steps_);
    array->is_unseen = orders_streams_;
  }
  if (wants_values_) keeper_.note_heap_growth();
  log_.add(StepRecord{kernel});
  if (wants_values_) log_.flush();
  ++steps_;
}

void Recorder::add_reach(std::uint32_t kernel, Allocation& array) {
  if (array.reached_by.size() <= kernel) array.reached_by.resize(kernel + 1);
  if (array.reached_by[kernel]) return;
  array.reached_by[kernel] = true;
  log_.add(ReachRecord{kernel, array.number});
}

void Recorder::observe_no_change(const Look& look) {
  if (look.habit != nullptr && look.habit->looks_due > 0) --look.habit->looks_due;
}

void Recorder::observe(const Look& look, const Fingerprint& contents) {
  Allocation& array = *look.array;
  if (std::exchange(array.hash, contents.ordered) == contents.ordered)
    return observe_no_change(look);
  log_.add(WriteRecord{array.number, look.step, look.before, look.since, contents});
  array.is_varied = contents.wide_count > 0 &&
                    (8.0 * contents.wide_count < array.bytes ||
                     !is_uniform(contents.wide, contents.wide_count) || contents.integer_words > 0);
  if (look.habit != nullptr) look.habit->writes = true;
  if (look.before && look.skipped_by.empty()) array.exposed = true;
  for (Habit* habit : look.skipped_by) habit->looks_due = 4;
}

std::vector<KokkosKernel>& kokkos_kernels() {
  // Never destroyed, since a static destructor may still launch.
  thread_local auto* const kernels = new std::vector<KokkosKernel>;
  return *kernels;
}

GpuHooks& gpu_hooks() {
  static auto* const hooks = new GpuHooks;
  return *hooks;
}

}  // namespace parity::trace
