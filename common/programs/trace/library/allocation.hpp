// One array of the traced program, and the ways to get at it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "programs/trace/format.hpp"

namespace parity::trace {

struct Allocation;
using AllocationPointer = std::shared_ptr<Allocation>;

/// What is known of one kernel's effect on one of its arguments.
struct Habit {
  bool writes = false;
  int looks_due = 2;  ///< that find no change, before the argument is taken to be only read
};

/// A fingerprint that is to be taken.
struct Look {
  AllocationPointer array;
  std::uint32_t step;
  bool before;
  std::uint32_t since;
  Habit* habit;
  std::vector<Habit*> skipped_by;
};

/// Where arrays live. Each call returns once it is done, so the steps so far must have finished.
class Memory {
 public:
  virtual void read(const Allocation& array, std::size_t offset, std::size_t bytes, char* into) = 0;
  virtual void write(const Allocation& array, const char* from) = 0;
  virtual void look_now(const Look& look) = 0;

 protected:
  ~Memory() = default;
};

struct Allocation {
  Memory* memory = nullptr;
  std::uint32_t number = 0;
  std::uintptr_t base = 0;  ///< where Kokkos's header is, if there is one
  std::uintptr_t data = 0;
  std::size_t bytes = 0;
  std::string label;
  bool internal = false;
  bool on_host = false;
  /// Whether it can change between steps, or by a pointer that no argument shows.
  bool exposed = false;
  /// Whether a kernel may have written it since it was last cleared.
  bool launched_on = false;
  bool is_unseen = false;  ///< whether a step has had no look at it at all
  bool is_varied = false;
  bool has_early_state = false;
  int waits_for_early_state = 4;  ///< on a GPU, where each is a wait for the device
  std::uint32_t born = 0;         ///< the next step at the time
  std::uint64_t hash = 0;
  std::uint32_t unseen_since = 0;
  std::uint32_t skipped_since = none;
  std::vector<Habit*> skipped_by;
  std::vector<bool> reached_by;  ///< by kernel
  std::uintptr_t pool = 0;       ///< that it is a piece of
  std::size_t pool_bytes = 0;
  std::map<std::uintptr_t, std::uint32_t> addresses;  ///< inside it, and how often each was given
  std::set<std::uintptr_t> points_to;                 ///< addresses that were uploaded into it
};

/// One memory space's live allocations, by base.
using Allocations = std::map<std::uintptr_t, AllocationPointer>;

/// Null if there is none at that address.
inline AllocationPointer allocation_at(const Allocations& allocations, std::uintptr_t address) {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const AllocationPointer& array = std::prev(after)->second;
  return address < array->data + array->bytes ? array : nullptr;
}

inline char* pointer_to(std::uintptr_t address) { return same_bits<char*>(address); }

/// Kokkos puts this before a View's elements.
inline constexpr std::size_t view_header_bytes = 128;

/// Kokkos's labels for its own kernels and memory.
inline bool is_kokkos_own(std::string_view label) { return label.substr(0, 8) == "Kokkos::"; }

}  // namespace parity::trace
