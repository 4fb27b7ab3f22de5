// What comparing two whole programs adds to a row of the record.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parity/interval.hpp"
#include "parity/mismatch.hpp"

namespace parity {

/// The baseline's, then the other program's.
template <class T>
using Both = std::array<T, 2>;

/// What kind of thing went wrong at a site.
enum class Misstep {
  kernel,          ///< other values from the same inputs
  reduction,       ///< another value for the host
  argument,        ///< the host gave a kernel another number
  upload,          ///< the host put other values in an array
  outside_write,   ///< so did something that is neither a kernel nor a copy
  missing_launch,  ///< A's write has none in B
  stale_copy,      ///< A's copy has none in B
  reallocation,    ///< A carries an array's values into a new one, and B does not
  extra_launch,
  extra_steps,    ///< B goes on where A has finished
  missing_steps,  ///< B has finished where A goes on
  host_output,    ///< the host made something else of the same values
};
std::string name_of(Misstep misstep);

/// One write of one array, on both sides.
struct Site {
  Both<std::string> kernel;
  Both<std::int64_t> launch{};  ///< from 0; -1 if that side has no such launch
  Both<std::string> array;
  double distance = 0;  ///< relative
  int rank = 0;
  /// The differing elements, if they were seen.
  std::optional<Mismatch> elements;

  Misstep misstep = Misstep::kernel;
  /// Whether lockstep showed that the results agree once this is repaired, and not before.
  bool confirmed = false;
  /// None, or each side's value of a reduction or an argument, or the counts of launches.
  std::vector<double> values;
  /// Arrays that B's kernel can read, and that lockstep could not make the same as A's.
  std::vector<std::string> other_inputs;
};

/// One name for a pair of arrays: the second program's, unless only the baseline's is a label.
std::string array_name(const Both<std::string>& names);

/// The most that one of B's kernels differed from A's on identical inputs.
struct OwnError {
  std::string kernel;
  double distance = 0;  ///< relative
  double rounding = 0;  ///< the most that rounding would have explained there
};

struct Divergence {
  std::optional<Site> first;    ///< the earliest write whose bits differ
  std::optional<Site> suspect;  ///< the first culprit
  std::optional<Site> first_nan;
  std::optional<Site> furthest;  ///< the result that is furthest apart, and what last wrote it
  /// Nothing unless lockstep settled it.
  std::optional<bool> rounding_only;
  std::vector<Site> culprits;
  std::vector<OwnError> own_errors;  ///< the largest first
};

/// How many of A's results there are of each kind, and how they stand. The rest have the same bits.
struct Coverage {
  std::int64_t arrays = 0;
  std::int64_t handovers = 0;  ///< copies to the host, and reductions' values
  std::int64_t printed = 0;
  std::int64_t exit_codes = 0;
  std::int64_t within_tolerance = 0;
  std::int64_t in_doubt = 0;
  std::int64_t differing = 0;

  std::int64_t results() const { return arrays + handovers + printed + exit_codes; }
};

/// Kernels that do the same work, or one kind of time outside kernels. A side's names may be none.
struct TimeShare {
  Both<std::vector<std::string>> names;
  Both<std::int64_t> launches{};
  Both<double> ms{};
};

/// The last two shares of the time outside kernels, and the only ones outside the main loop.
inline constexpr const char* set_up_name = "set-up";
inline constexpr const char* wind_down_name = "wind-down";

/// The part of the runs whose launches repeat or, without one, their kernels.
struct MainLoop {
  bool repeats = false;
  std::int64_t steps = 0;  ///< 0 unless both sides take the same number
  Both<std::vector<double>> samples_ms;
  std::optional<Interval> ratio;
};

/// Two paired arrays. A name is empty if only the other side has the array.
struct ArrayHistory {
  Both<std::string> names;
  Both<std::int64_t> bytes{};
  Both<std::string> types;   ///< such as "f64"; with a '?' if only fingerprints suggest it
  Both<std::string> places;  ///< the callers that allocated it, one to a line, the nearest first
  bool ignored = false;
  bool is_result = false;
  bool differs = false;  ///< whether it fails the verdict
  bool in_doubt = false;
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
  Both<std::int64_t> runs{};  ///< how often each was run; 0 if not by this command
  Coverage coverage;
  Divergence divergence;
  std::optional<MainLoop> main_loop;  ///< if the runs were timed cleanly
  std::vector<TimeShare> kernels;     ///< of the main loop, most time lost first
  /// Its copies, allocations, waits and host, and then set-up and wind-down.
  std::vector<TimeShare> outside;
  std::vector<ArrayHistory> arrays;
  /// By kernel, the callers that first launched it.
  Both<std::map<std::string, std::string>> launch_places;
};

}  // namespace parity
