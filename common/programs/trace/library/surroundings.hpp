// Kokkos tells a tool neither where a reduction puts its value nor what a kernel is given. But both
// lie on the launching thread's stack, or are pointed to from there.
#pragma once

#include <optional>

#include "programs/trace/library/allocation.hpp"

namespace parity::trace {

struct Stretch {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
};

/// Copies what is mapped of so many bytes, and gives their number.
std::size_t read_safely(std::uintptr_t address, void* into, std::size_t bytes);

/// Nothing unless all of it is mapped.
std::optional<std::uint64_t> hash_safely(const Stretch& block);

/// The block of glibc's malloc that begins there, if one does.
std::optional<Stretch> heap_block_at(std::uintptr_t address);

/// The memory around a launch as it was before: the callers' frames, and what they point to.
class Surroundings {
 public:
  /// Follows pointers `depth` times, but not into `views`.
  Surroundings(const void* frame, const Allocations& views, int depth, bool reduces);

  /// The Views that were pointed to, from anywhere or from the frames themselves.
  const std::set<AllocationPointer>& views() const { return views_; }
  const std::set<AllocationPointer>& views_in_frames() const { return views_in_frames_; }
  const std::map<std::uintptr_t, AllocationPointer>& addresses() const { return addresses_; }
  const std::vector<std::uint64_t>& frames() const { return pieces_.front().words; }

  /// Notes what the heap blocks hold, for `changed_arrays`.
  void note_heap_blocks();
  /// Memory that now holds other numbers, and so is an array though it is no View. One that is no
  /// heap block has no bytes, since its size is not known. A launch that `is_idle` changed nothing
  /// else, and is searched further.
  std::vector<Stretch> changed_arrays(bool is_idle) const;

  /// A new number that the frames point to. The callers' registers lie just below `frame`. `known`
  /// is where this kernel put it before, from the frames' start, since it may come out as it was.
  std::optional<Stretch> reduction_value(const void* frame, std::optional<Stretch>& known) const;

 private:
  using Words = std::vector<std::uint64_t>;
  struct Piece {
    std::uintptr_t start;
    Words words;
    int depth;
    std::size_t block_bytes = 0;  ///< if it is a heap block
    std::uint64_t block_hash = 0;
  };

  void follow(const Words& words, const Allocations& views, int depth,
              std::set<std::uintptr_t>& seen);
  std::vector<Words> pieces_now() const;

  std::vector<Piece> pieces_;  ///< the frames first
  std::set<AllocationPointer> views_;
  std::set<AllocationPointer> views_in_frames_;
  std::map<std::uintptr_t, AllocationPointer> addresses_;  ///< past the start of a View
};

}  // namespace parity::trace
