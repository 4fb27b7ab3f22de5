// Decides which arrays to look at around each step, and records what the looks find.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "programs/trace/library/log.hpp"

namespace parity::trace {

/// What is known of one kernel's effect on one of its arguments.
struct Habit {
  bool writes = false;
  int looks_due = 2;  ///< that find no change, before the argument is taken to be only read
};

struct Allocation {
  std::uint32_t number = 0;
  std::uintptr_t base = 0;  ///< where Kokkos's header is, if there is one
  std::uintptr_t data = 0;
  std::size_t bytes = 0;
  bool internal = false;
  bool uploaded = false;
  /// Whether it can change between steps, or by a pointer that no argument shows.
  bool exposed = false;
  std::uint64_t hash = 0;
  std::uint32_t unseen_since = 0;
  std::uint32_t skipped_since = none;
  std::vector<Habit*> skipped_by;
  std::vector<bool> reached_by;        ///< by kernel
  std::set<std::uintptr_t> points_to;  ///< addresses that were uploaded into it
};
using AllocationPointer = std::shared_ptr<Allocation>;

/// One memory space's live allocations, by base.
using Allocations = std::map<std::uintptr_t, AllocationPointer>;
/// Null if there is none at that address.
AllocationPointer allocation_at(const Allocations& allocations, std::uintptr_t address);

/// An array that a step could write.
struct Target {
  AllocationPointer array;
  std::uint32_t word = none;  ///< of the arguments, if one points straight to it
};

struct Look {
  AllocationPointer array;
  std::uint32_t step;
  bool before;
  std::uint32_t since;
  Habit* habit;
  std::vector<Habit*> skipped_by;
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

  Log& log() { return log_; }
  bool wants_values() const { return wants_values_; }
  bool is_thorough() const { return thorough_; }
  std::uint32_t steps() const { return steps_; }

  AllocationPointer allocate(std::uintptr_t base, std::size_t bytes);
  void label(Allocation& array, std::string_view label, bool internal);
  void name_untraced(std::string_view what) { log_.add(UntracedRecord{1}, what); }

  /// Records a step, and plans the looks at `targets`. `threads` is 0 on the host.
  Looks step(std::uint32_t kernel, const std::vector<Target>& targets, double threads);
  void add_reach(std::uint32_t kernel, Allocation& array);
  /// A look between steps, for writes that no step's looks covered.
  Look audit(const AllocationPointer& array);
  bool audit_is_due() const;
  /// Takes what a look found. One array's looks must arrive in order.
  void observe(const Look& look, const Fingerprint& contents);
  void observe_no_change(const Look& look);

  /// Writes the array in full if this look was asked for. `fetch` fills the buffer that it is
  /// given.
  void dump(const Look& look, const std::function<void(char*)>& fetch);

  /// Runs as the process exits, before the file is closed.
  void at_exit(std::function<void()> work) { exit_work_.push_back(std::move(work)); }
  static void finish();

  std::recursive_mutex mutex;
  std::uint64_t (*now_ns)();
  bool uses_gpu = false;

 private:
  Recorder(const std::string& folder, const std::string& run, Rank rank);
  bool is_dumped(const Allocation& array, bool before) const;

  std::string folder_;
  Rank rank_;
  Log log_;
  bool wants_values_;
  bool thorough_;
  std::set<std::string> dumps_;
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

/// Kokkos's labels for its own kernels and memory.
inline bool is_kokkos_own(std::string_view label) { return label.substr(0, 8) == "Kokkos::"; }

/// What Kokkos tells the GPU's tracer. They do nothing if there is none.
struct GpuHooks {
  std::function<void()> kokkos_started = [] {};
  std::function<void(std::uintptr_t, std::string_view)> label = [](auto...) {};
};
GpuHooks& gpu_hooks();

}  // namespace parity::trace
