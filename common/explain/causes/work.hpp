// One contestant's kernels for one piece of work, and how the two sides' pieces are matched.
#pragma once

#include <string>
#include <vector>

#include "explain/causes/instructions.hpp"
#include "parity/result.hpp"

namespace parity::causes {

using Kernels = std::vector<const KernelProfile*>;

/// What a kernel's symbol tells of how Kokkos launched it.
struct Dispatch {
  explicit Dispatch(const std::string& symbol);

  std::string policy;  ///< "range", "mdrange" or "team"; empty if Kokkos did not launch it
  int rank = 0;        ///< of an MDRangePolicy
  bool reduces = false;
  bool through_constant_memory = false;
};

/// Sums over all launches of some kernels, of which there is at least one.
struct Work {
  explicit Work(const Kernels& kernels);

  const KernelProfile& longest;
  Dispatch dispatch;
  double ms = 0;
  double blocks = 0;
  Tally code;
  /// Whether the kernels with counters hold nearly all of the time. If not, `total` is empty.
  bool counted = false;
  Counters total;  ///< its stalls, threads and lanes are those of `longest`

  double block_threads() const;
  double threads() const;
  double warps(std::initializer_list<const char*> classes = {""}) const;
  double lanes(std::initializer_list<const char*> classes) const;
  double stalls(std::initializer_list<const char*> reasons) const;
};

double device_ms(const Kernels& kernels);
Kernels all_kernels(const Profile& profile);
Kernels kernels_named(const Profile& profile, const std::vector<std::string>& names);

/// The baseline's kernels beside those of `contestant` that do the same work. Either may be none.
std::vector<Both<Kernels>> paired_kernels(const Result& row, const std::string& contestant);

}  // namespace parity::causes
