#pragma once

#include <unordered_map>

#include "programs/trace/library/allocation.hpp"
#include "programs/trace/library/log.hpp"

namespace parity::trace {

/// Writes values that may be results into the trace, for as long as there is room. What comes
/// again and again may take only part of it, so that the last arrays still fit.
class Keeper {
 public:
  Keeper(Log& log, double room, bool keeps_early)
      : log_(log), room_(room), keeps_early_(keeps_early) {}

  /// Whether `keep_array` would read the array, which must then be at rest.
  bool has_room_for(const Allocation& array, Occasion occasion) const;
  void keep_array(const Allocation& array, Occasion occasion, std::uint32_t step);
  /// An array's first state with more than one value in it shows its layout.
  bool wants_early(const Allocation& array) const;
  /// Does nothing unless the array, whose last look has been observed, is in that state.
  void keep_early(Allocation& array);
  /// `array` is null for a reduction's value.
  void keep_handover(const Allocation* array, Occasion occasion, std::size_t offset,
                     std::string_view values);

  /// How many arrays of the same label and size were freed in turn before this one was made.
  int generation_of(const Allocation& array) const;
  /// Records the addresses that the process has mapped.
  void note_regions();
  /// The heap may shrink again before the regions are next noted.
  void note_heap_growth();

 private:
  using Role = std::pair<std::string, std::size_t>;

  bool is_repeat(const Allocation& array, Occasion occasion) const;
  bool fits(std::size_t bytes, bool repeats, bool may_be_read) const;
  std::uint64_t add_contents(std::size_t bytes, bool repeats, const Log::Fetch& fetch);

  Log& log_;
  std::uint64_t heap_end_ = 0;
  double room_;
  bool keeps_early_;
  double used_ = 0;
  double used_early_ = 0;
  double used_by_repeats_ = 0;
  /// The step at which each generation of a role was first freed.
  std::map<Role, std::vector<std::uint32_t>> generations_;
  std::map<std::pair<std::uint32_t, Occasion>, int> occasions_;
  std::unordered_map<std::uint64_t, std::uint64_t> places_;  ///< of handovers, by hash
  std::set<std::pair<std::uint64_t, std::uint64_t>> regions_;
};

}  // namespace parity::trace
