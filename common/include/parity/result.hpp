// The result record: plain data that the table and every file format read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parity/finding.hpp"
#include "parity/interval.hpp"
#include "parity/mismatch.hpp"
#include "parity/parameters.hpp"
#include "parity/profile.hpp"
#include "parity/programs.hpp"

namespace parity {

inline constexpr int result_format = 1;

struct Environment {
  std::string gpu;  ///< empty if none was used
  std::string compute_capability;
  std::string driver;  ///< the CUDA version that the driver supports
  std::string cuda;    ///< the runtime's version
  std::string kokkos;
  std::string kokkos_space;
  std::string compiler;
  std::string cpu;
  int host_threads = 0;
  std::string parity;  ///< the harness's version
  std::string commit;
  std::string date;     ///< UTC, ISO 8601
  std::string command;  ///< quoted for a POSIX shell
  bool fast_math = false;
  /// Ceilings of the GPU, measured in this run; 0 if not measured.
  double copy_gb_per_s = 0;
  double fp32_gflop_per_s = 0;
  double fp64_gflop_per_s = 0;
  double int32_gop_per_s = 0;
  /// The same for host memory, if a host back end was timed.
  double host_copy_gb_per_s = 0;
};

enum class Verdict {
  identical,          ///< a GPU's CUDA result and Kokkos's are the same bytes
  within_tolerance,   ///< they differ, by no more than the user allows
  matches_reference,  ///< there was no CUDA-and-Kokkos pair to compare
  unverified,         ///< it ran and repeats, but there was nothing to compare it with
  differs,
  not_repeatable,
  cannot_tell,  ///< of two programs: nothing differs, but not every result could be compared
  failed,       ///< a back end failed
};

/// As shown and stored, such as "within tolerance".
std::string name_of(Verdict verdict);
inline bool passes(Verdict verdict) { return verdict <= Verdict::unverified; }

enum class Gate { none, passed, inconclusive, failed };
std::string name_of(Gate gate);

/// One contestant's part of a row.
struct BackendResult {
  std::string digest;  ///< of the outputs
  std::int64_t memory_bytes = 0;
  /// Empty if it was not timed.
  std::vector<double> samples_ms;
  double median_ms = 0;
  double dispatch_ms = 0;  ///< the host's median time inside the launch call
  std::string timer;       ///< "events" or "wall clock"
  std::optional<double> ceiling_share;
  std::string ceiling;  ///< "copy", "fp32", "fp64", "int32" or "host copy"
  std::optional<Profile> profile;
  std::optional<Interval> ratio;  ///< its time over the baseline's, if they were timed in turns
  Gate gate = Gate::none;
  std::optional<Repeats> repeats;  ///< from --explain
  std::string processor;           ///< "gpu" or "host"
};

/// One case in one variant.
struct Result {
  std::string name;  ///< "scenario/case"
  std::string variant;
  /// What sets this row apart from others of its name, such as "n=1000"; often empty.
  std::string label;
  Settings parameters;
  std::vector<std::string> swept;  ///< names of the parameters that --sweep varied
  std::uint64_t seed = 0;
  std::string input_digest;
  double bytes = 0;  ///< the declared least work
  double operations = 0;
  std::string operation_type;  ///< "fp32", "fp64" or "int32"

  Verdict verdict = Verdict::unverified;
  std::string checked_against;  ///< such as "reference (65536 of 268435456 elements, sampled)"
  std::vector<Mismatch> mismatches;
  std::vector<std::string> faults;  ///< what went wrong, other than a mismatch
  std::vector<std::string> notes;
  std::string replay;

  std::map<std::string, BackendResult> backends;  ///< by contestant
  std::optional<Interval> ratio;                  ///< Kokkos's time over CUDA's
  std::optional<Interval> control;                ///< the baseline's over its own: the noise floor
  Gate gate = Gate::none;                         ///< the worst of the contestants'
  std::vector<std::string> causes;                ///< from --explain

  std::string baseline = "cuda";
  /// `faults`, `notes` and `causes` hold these in words, for people.
  std::vector<Finding> findings;
  /// Whether a kernel that does nothing would have passed too. A finding says why.
  bool vacuous = false;
  /// Whether the reference covered only some of the elements.
  bool sampled = false;
  /// Set if the contestants are whole programs.
  std::optional<ProgramComparison> programs;

  /// The first finding of that kind, or null.
  const Finding* find(FindingKind kind) const;

  /// "name [label] variant": unique within one record.
  std::string title() const;
};

struct Record {
  Environment environment;
  std::optional<double> max_ratio;
  std::vector<Result> results;
  std::vector<std::string> notes;  ///< about the whole run, such as a back end that could not run
  /// Whether a signal or a fault kept rows from running.
  bool incomplete = false;
};

/// With `strict`, gives `not_shown` if nothing failed but something asked for was not shown.
Exit exit_code(const Record& record, bool strict = false);

std::string to_json(const Record& record);
/// Throws InputError, naming the file and the place, unless it holds a result of a known format.
Record read_record(const std::string& path);

/// The mismatch report: several lines, each ending in a newline.
std::string describe(const Mismatch& mismatch);
/// All of a result's mismatches and faults, and the command that replays it.
std::string describe_failure(const Result& result);

}  // namespace parity
