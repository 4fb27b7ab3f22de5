// Decides which arrays to look at around each step, and records what the looks find.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "programs/trace/library/agent.hpp"
#include "programs/trace/library/keeper.hpp"
#include "programs/trace/library/launch_numbers.hpp"

namespace parity::trace {

/// An array that a step could write.
struct Target {
  AllocationPointer array;
  std::uint32_t word = none;  ///< of the arguments, if one points straight to it
};

struct Looks {
  std::vector<Look> before;
  std::vector<Look> after;
};

/// One for the process. Hold `mutex` to use anything but `log`.
class Recorder {
 public:
  /// Null unless Parity started this process, or once it is exiting. It is never destroyed, since
  /// callbacks can come during the program's static destructors.
  static Recorder* get();

  static std::uint64_t now_ns();

  Log& log() { return log_; }
  Keeper& keeper() { return keeper_; }
  bool wants_values() const { return wants_values_; }
  bool orders_streams() const { return orders_streams_; }
  bool is_thorough() const { return thorough_; }
  bool in_lockstep() const { return agent_.has_value(); }
  /// The byte that new memory is filled with.
  std::uint8_t fill() const { return fill_; }
  std::uint32_t steps() const { return steps_; }

  AllocationPointer allocate(Memory& memory, std::uintptr_t base, std::size_t bytes);
  void label(Allocation& array, std::string_view label, bool internal);
  void name_kind(const Allocation& array, std::string_view kind);
  /// Keeps what the array holds. Its last look must have been observed.
  void release(const Allocation& array);
  /// For arrays whose memory has gone without warning.
  void forget(const Allocation& array) { live_.erase(array.number); }
  void name_untraced(std::string_view what) { log_.add(UntracedRecord{1}, what); }

  /// Records a step, and plans the looks at `targets`. `threads` is 0 on the host. Lockstep looks
  /// before the step too, unless every launch `has_all_arrays` for its targets.
  Looks step(std::uint32_t kernel, const std::vector<Target>& targets, double threads,
             bool has_all_arrays = false);
  /// Records a step that may write the targets, and is to have no looks.
  void step_unseen(std::uint32_t kernel, const std::vector<Target>& targets);
  /// The words that the last step was launched with.
  void add_numbers(std::uint32_t kernel, const Words& words) {
    numbers_.record(kernel, words, in_lockstep(), log_);
  }
  /// Records where the kernel is being launched from, the first time.
  void add_launch_place(std::uint32_t kernel, std::string_view symbol);
  void add_reach(std::uint32_t kernel, Allocation& array);
  /// A look between steps, for writes that no step's looks covered.
  Look audit(const AllocationPointer& array);
  bool audit_is_due() const;
  /// Takes what a look found. One array's looks must arrive in order.
  void observe(const Look& look, const Fingerprint& contents);
  void observe_no_change(const Look& look);

  /// In lockstep, waits for Parity, which may change arrays. All looks must have been observed.
  void pause(Moment moment, std::uint32_t array = none);
  /// Keeps values that the host has just been given. Lockstep may change them first.
  void hand_over(const Allocation* array, Occasion occasion, std::size_t offset, char* values,
                 std::size_t bytes);

  /// Runs as the process exits, before the arrays that remain are kept.
  void at_exit(std::function<void()> work) { exit_work_.push_back(std::move(work)); }
  static void finish();

  std::recursive_mutex mutex;
  bool uses_gpu = false;
  bool uses_openmp = false;
  bool traces_cuda = false;

 private:
  Recorder(const std::string& folder, const std::string& run, Rank rank);
  void pause(const PauseRecord& record, char* handover);

  Log log_;
  Keeper keeper_;
  LaunchNumbers numbers_;
  std::optional<Agent> agent_;
  bool wants_values_;
  bool orders_streams_;
  bool thorough_;
  bool wants_places_;
  std::set<std::uint32_t> placed_kernels_;
  std::uint8_t fill_;
  std::map<std::uint32_t, AllocationPointer> live_;
  std::uint32_t arrays_ = 0;
  std::uint32_t steps_ = 0;
  double bytes_in_reach_ = 0;  ///< summed over the steps
  std::unordered_map<std::uint64_t, Habit> habits_;
  std::vector<std::function<void()>> exit_work_;
};

/// The Kokkos kernel that this thread is inside.
struct KokkosKernel {
  std::string label;
  bool reduces;
};
std::vector<KokkosKernel>& kokkos_kernels();

/// What Kokkos tells the GPU's tracer. They do nothing if there is none.
struct GpuHooks {
  std::function<void()> kokkos_started = [] {};
  std::function<void(std::uintptr_t, std::string_view)> label = [](auto...) {};
};
GpuHooks& gpu_hooks();

}  // namespace parity::trace
