#pragma once

#include <set>

#include "programs/lineup/side.hpp"

namespace parity::programs {

using trace::Kept;
using trace::Occasion;

/// What one program did with its arrays.
class History {
 public:
  explicit History(const Trace& trace);

  /// Whether a kernel had a part in what the write left. `none` is the state before any write.
  bool is_computed(Index write) const { return write != none && computed_[write]; }
  /// The last step up to the write that computed its array, or else the write's own.
  Index author_of(Index write) const;

  /// Whether, after the step, another kernel than the array's last writer reads it, or it is
  /// copied.
  bool is_read_after(Index array, Index step) const { return is_after(last_read_[array], step); }
  /// The same, but not by a reduction, which may take little notice of an element.
  bool is_used_after(Index array, Index step) const { return is_after(last_use_[array], step); }
  bool is_read_between(Index array, Index step, Index later_step) const;
  bool is_ever_read(Index array) const { return last_read_[array] != none; }
  /// Whether its state was only a means to others: read again, and never handed to the host.
  bool is_intermediate(const Kept& kept) const;

  /// How many kernels compute it.
  std::size_t writers_of(Index array) const { return writers_[array].size(); }

  bool is_handed_over(Index write) const { return handed_writes_.count(write) > 0; }
  /// Whether the host can have read the array without a copy that shows.
  bool is_on_host(Index array) const { return on_host_[array]; }
  /// Whether it stays on a GPU throughout, in a program that does fetch other values from there.
  bool is_out_of_sight(Index array) const {
    return !on_host_[array] && !handed_arrays_[array] && hands_over_;
  }
  /// The same for one state of it.
  bool is_left_on_gpu(const Kept& kept) const {
    return !on_host_[kept.array] && !is_handed_over(kept.write) && hands_over_;
  }
  /// Whether one kernel writes now the one array and now the other, or one is copied to the other.
  bool take_turns(Index one, Index other) const;

 private:
  static bool is_after(Index last, Index step) {
    return last != none && (step == none || last > step);
  }

  const Trace* trace_;
  std::vector<bool> computed_;
  std::vector<Index> authors_;
  std::vector<Index> last_read_;
  std::vector<Index> last_use_;
  std::vector<std::set<Index>> writers_;
  std::vector<bool> on_host_;
  std::vector<bool> handed_arrays_;
  std::set<Index> handed_writes_;
  bool hands_over_ = false;
};

}  // namespace parity::programs
