#include "programs/trace/library/recorder.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>

#include "core/system/cpu_name.hpp"

namespace parity::trace {
namespace {

std::atomic<bool> stopped{false};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uint64_t steady_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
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

AllocationPointer allocation_at(const Allocations& allocations, std::uintptr_t address) {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const AllocationPointer& array = std::prev(after)->second;
  return address < array->data + array->bytes ? array : nullptr;
}

Recorder::Recorder(const std::string& folder, const std::string& run, Rank rank)
    : now_ns(steady_ns),
      folder_(folder),
      rank_(rank),
      log_(folder + "/" + file_name(rank.rank, run), rank),
      wants_values_(run.rfind("times", 0) != 0),
      thorough_(!variable(thorough_variable).empty()) {
  std::istringstream names(variable(dump_variable));
  dumps_.insert(std::istream_iterator<std::string>(names), {});
  std::ifstream words("/proc/self/cmdline");
  log_.add_fact("command", {std::istreambuf_iterator<char>(words), {}});
  std::error_code unknown;
  log_.add_fact("executable", std::filesystem::read_symlink("/proc/self/exe", unknown));
  log_.add_fact("cpu", cpu_name());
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
  recorder->log_.finish();
}

AllocationPointer Recorder::allocate(std::uintptr_t base, std::size_t bytes) {
  auto array = std::make_shared<Allocation>();
  array->number = arrays_++;
  array->base = array->data = base;
  array->bytes = bytes;
  array->unseen_since = steps_;
  log_.add(ArrayRecord{bytes});
  return array;
}

void Recorder::label(Allocation& array, std::string_view label, bool internal) {
  array.internal = internal;
  log_.add(LabelRecord{array.bytes, array.number, internal}, label);
}

bool Recorder::is_dumped(const Allocation& array, bool before) const {
  return !dumps_.empty() && dumps_.count(dump_name(rank_.rank, array.number, steps_, before)) != 0;
}

Look Recorder::audit(const AllocationPointer& array) {
  const std::uint32_t since = std::min(array->skipped_since, array->unseen_since);
  array->skipped_since = none;
  array->unseen_since = steps_;
  return {array, steps_, true, since, nullptr, std::exchange(array->skipped_by, {})};
}

bool Recorder::audit_is_due() const {
  constexpr std::uint32_t period = 2048;
  return steps_ >= 16 && (steps_ % period == 0 || (steps_ & (steps_ - 1)) == 0);
}

// Where looks are costly, an argument that a kernel has never changed is skipped. The array is
// then looked at before the next step that may write it, so no step is blamed for another's write.
Looks Recorder::step(std::uint32_t kernel, const std::vector<Target>& targets, double threads) {
  constexpr std::size_t small_bytes = 16 << 10;
  constexpr double bytes_before_sparing = 1 << 30;
  constexpr std::size_t most_remembered = 1024;
  constexpr std::uint32_t by_array = 1U << 31;
  double bytes = 0;
  for (const Target& target : targets) bytes += static_cast<double>(target.array->bytes);
  bytes_in_reach_ += bytes;
  const bool costly = !thorough_ && targets.size() > 2 && is_too_costly(bytes, threads);
  const bool sparing = costly && bytes_in_reach_ > bytes_before_sparing;
  Looks looks;
  for (const auto& [array, word] : targets) {
    Habit* habit = nullptr;
    if (costly && array->bytes > small_bytes) {
      habit =
          &habits_[std::uint64_t{kernel} << 32 | (word != none ? word : by_array | array->number)];
    }
    const bool dumped = is_dumped(*array, true) || is_dumped(*array, false);
    if (sparing && habit != nullptr && !habit->writes && habit->looks_due == 0 && !dumped) {
      array->skipped_since = std::min(array->skipped_since, steps_);
      if (array->skipped_by.size() < most_remembered) array->skipped_by.push_back(habit);
      continue;
    }
    if (array->skipped_since != none || array->exposed || dumped)
      looks.before.push_back(audit(array));
    looks.after.push_back({array, steps_, false, steps_, habit, {}});
    array->unseen_since = steps_ + 1;
  }
  log_.add(StepRecord{kernel});
  ++steps_;
  return looks;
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
  if (look.habit != nullptr) look.habit->writes = true;
  if (look.before && look.skipped_by.empty()) array.exposed = true;
  for (Habit* habit : look.skipped_by) habit->looks_due = 4;
}

void Recorder::dump(const Look& look, const std::function<void(char*)>& fetch) {
  if (dumps_.empty()) return;
  const std::string name = dump_name(rank_.rank, look.array->number, look.step, look.before);
  if (dumps_.count(name) == 0) return;
  std::vector<char> bytes(look.array->bytes);
  fetch(bytes.data());
  std::ofstream file(folder_ + "/" + name, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) complain("cannot write " + folder_ + "/" + name);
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
