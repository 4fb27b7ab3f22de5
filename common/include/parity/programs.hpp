// What comparing two whole programs adds to a row of the record.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "parity/mismatch.hpp"

namespace parity {

/// The baseline's, then the other program's.
template <class T>
using Both = std::array<T, 2>;

/// One write of one array, on both sides.
struct Site {
  Both<std::string> kernel;
  Both<std::int64_t> launch{};  ///< from 0; -1 if that side has no such launch
  Both<std::string> array;
  double distance = 0;  ///< relative
  int rank = 0;
  /// The differing elements, if a second run got them.
  std::optional<Mismatch> elements;
};

struct Divergence {
  std::optional<Site> first;    ///< the earliest write whose bits differ
  std::optional<Site> suspect;  ///< the earliest too large for rounding, that spreads
  std::optional<Site> first_nan;
};

/// Kernels that do the same work, or one kind of time outside kernels. A side's names may be none.
struct TimeShare {
  Both<std::vector<std::string>> names;
  Both<std::int64_t> launches{};
  Both<double> ms{};
};

/// Two paired arrays. A name is empty if only the other side has the array.
struct ArrayHistory {
  Both<std::string> names;
  bool ignored = false;
  bool differs = false;  ///< whether its last contents fail the verdict
  double last_distance = 0;
  /// The distance after some of the baseline's launches, thinned for a plot.
  std::vector<std::int64_t> launches;
  std::vector<double> distances;
};

struct ProgramComparison {
  Both<std::string> contestants;  ///< their names in `backends`
  Both<std::string> commands;
  Both<std::string> kinds;  ///< "CUDA", "Kokkos on CUDA" or "Kokkos on the host"
  int ranks = 1;
  Divergence divergence;
  std::vector<TimeShare> kernels;  ///< most time lost first
  std::vector<TimeShare> outside;  ///< copies, allocations, waits and the host
  std::vector<ArrayHistory> arrays;
};

}  // namespace parity
