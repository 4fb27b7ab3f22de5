// The trace file, and how the program instructs the tracing library. See docs/trace-format.md.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "programs/trace/fingerprint.hpp"

namespace parity::trace {

inline constexpr std::array<char, 8> magic = {'\x89', 'P', 'A', 'R', 'I', 'T', 'Y', '\n'};
inline constexpr std::uint32_t format_version = 2;
/// In place of the number of a step, kernel or array.
inline constexpr std::uint32_t none = 0xffffffff;

struct FileHeader {
  std::array<char, 8> magic;
  std::uint32_t version;
  /// 0 until the program exits by itself, and then 1; or 1 more than the errno of a failed write.
  std::uint32_t ending;
  std::uint64_t bytes;  ///< of the header and every whole record; 0 until that is known
  std::uint32_t rank;
  std::uint32_t ranks;  ///< 0 if the launcher does not say
};

enum class Tag : std::uint32_t {
  fact = 1,
  kernel,
  array,
  label,
  release,
  step,
  argument,
  reach,
  write,
  download,
  untraced,
  span,
  shape,
  source,
  read,
  race,
  region,
  contents,
  kept,
  place,
  address,
  pause,
};

/// Followed by `bytes`, which are one of the records below and then its text, and by zeros up to
/// a multiple of 8.
struct RecordHeader {
  Tag tag;
  std::uint32_t bytes;
};

constexpr std::uint64_t padded(std::uint64_t bytes) { return (bytes + 7) / 8 * 8; }

/// Its text is a key and then a value.
struct FactRecord {
  static constexpr Tag tag = Tag::fact;
  std::uint32_t key_bytes;
};

/// What a step does. Only the first two are launches.
enum class Action : std::uint32_t { gpu_kernel, host_kernel, upload, copy, fill, host_code };

/// Kernels, arrays and steps are numbered from 0 as they appear. The text is Kokkos's label and
/// then the mangled symbol or, for a lambda on the host, a '+' and a key to its callers.
struct KernelRecord {
  static constexpr Tag tag = Tag::kernel;
  Action action;
  std::uint32_t reduces;  ///< 1 for a Kokkos reduction or scan
  std::uint32_t label_bytes;
};

/// Whether a GPU kernel is one with which Kokkos probes the card or sets up its locks.
inline bool sets_up_kokkos(std::string_view symbol) {
  const auto names = [&](const char* part) { return symbol.find(part) != std::string_view::npos; };
  return (names("6Kokkos") || names("5desul")) && (names("lock_array") || names("kernel_arch"));
}

struct ArrayRecord {
  static constexpr Tag tag = Tag::array;
  std::uint64_t bytes;
};

/// `own` is Kokkos's own memory, which is left out. With `kind`, the text says only what kind of
/// memory an array with no label is. A `piece` was cut from the last allocation that is none, and
/// its text ends in "+OFFSET".
enum class Labelled : std::uint32_t { by_program, own, kind, piece };

/// What is known of an array. Its text is the label.
struct LabelRecord {
  static constexpr Tag tag = Tag::label;
  std::uint64_t bytes;  ///< without Kokkos's header
  std::uint32_t array;
  Labelled how;
};

struct ReleaseRecord {
  static constexpr Tag tag = Tag::release;
  std::uint32_t array;
};

/// A launch, copy or fill.
struct StepRecord {
  static constexpr Tag tag = Tag::step;
  std::uint32_t kernel;
};

/// A word of the last step's arguments that may be a real number, and has changed since the
/// kernel's previous launch.
struct ArgumentRecord {
  static constexpr Tag tag = Tag::argument;
  std::uint64_t word;  ///< its place
  std::uint64_t bits;
};

/// The kernel's arguments lead to the array, for the first time.
struct ReachRecord {
  static constexpr Tag tag = Tag::reach;
  std::uint32_t kernel;
  std::uint32_t array;
};

/// An array was found changed. It may follow the records of later steps.
struct WriteRecord {
  static constexpr Tag tag = Tag::write;
  std::uint32_t array;
  std::uint32_t step;
  std::uint32_t before;  ///< 1 if it was found before the step, and not after it
  std::uint32_t since;   ///< the earliest step that may have written it
  Fingerprint contents;
};

/// The host read the array after the last step. Format 2 has a `KeptRecord` for that.
struct DownloadRecord {
  static constexpr Tag tag = Tag::download;
  std::uint32_t array;
};

/// Its text names something that the program used and the trace does not show.
struct UntracedRecord {
  static constexpr Tag tag = Tag::untraced;
  std::uint32_t count;
};

/// The last step is a copy from this array.
struct SourceRecord {
  static constexpr Tag tag = Tag::source;
  std::uint32_t array;
};

/// A host kernel was seen to read the array.
struct ReadRecord {
  static constexpr Tag tag = Tag::read;
  std::uint32_t kernel;
  std::uint32_t array;
};

/// Steps in two streams could both reach the array, and the program had not put them in order.
struct RaceRecord {
  static constexpr Tag tag = Tag::race;
  std::uint32_t array;
  std::array<std::uint32_t, 2> kernels;  ///< in the order of their launches
};

/// Where a kernel was first launched, or an array allocated. Its text is the callers, one to a
/// line.
struct PlaceRecord {
  static constexpr Tag tag = Tag::place;
  std::uint32_t kernel;  ///< or `none`
  std::uint32_t array;   ///< or `none`
};

/// Kernels or copies have been given this address inside an array, so many times.
struct AddressRecord {
  static constexpr Tag tag = Tag::address;
  std::uint64_t offset;
  std::uint32_t array;
  std::uint32_t times;
};

/// Addresses that were in use, by which a pointer is told from a number.
struct RegionRecord {
  static constexpr Tag tag = Tag::region;
  std::uint64_t start;
  std::uint64_t end;
};

/// So many bytes follow the record, and then zeros up to a multiple of 8.
struct ContentsRecord {
  static constexpr Tag tag = Tag::contents;
  std::uint64_t bytes;
};

/// Why values are kept. An `early` state shows the layout. Exit frees every array, and `mirrored`
/// is a copy between two Views.
enum class Occasion : std::uint32_t { early, freed, cleared, download, mirrored, reduction };

/// Values as they were after the last step.
struct KeptRecord {
  static constexpr Tag tag = Tag::kept;
  std::uint32_t array;  ///< `none` for a reduction's value
  Occasion occasion;
  std::uint64_t offset;  ///< in the array
  std::uint64_t bytes;
  std::uint64_t hash;   ///< of what the host was handed
  std::uint64_t place;  ///< of the bytes in the file; 0 if there was no room for them
};

/// `start_up` ends when Kokkos is initialised; what came before it is not timed. A trace that has a
/// `run` and a `loop` has no others.
enum class Activity : std::uint32_t {
  kernel,
  copy,
  host_copy,
  allocation,
  wait,
  start_up,
  run,
  loop
};

struct SpanRecord {
  static constexpr Tag tag = Tag::span;
  Activity activity;
  std::uint32_t kernel;
  std::uint64_t start_ns;
  std::uint64_t end_ns;
};

/// Of a kernel's longest launch so far.
struct ShapeRecord {
  static constexpr Tag tag = Tag::shape;
  std::uint32_t kernel;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::uint32_t registers;
  std::uint32_t local_bytes;
  std::uint32_t shared_bytes;
};

/// The library writes FOLDER/rank-N.RUN, where RUN is one of the names below or "times-K".
inline constexpr const char* folder_variable = "PARITY_TRACE_FOLDER";
inline constexpr const char* run_variable = "PARITY_TRACE_RUN";
/// New memory is filled with a pattern, and streams are put in order.
inline constexpr const char* values_run = "values";
/// New memory is filled with zeros, and streams are left as they are.
inline constexpr const char* again_run = "again";
/// As `values_run`, to tell those two causes of a change from chance.
inline constexpr const char* check_run = "check";
inline constexpr const char* times_prefix = "times-";

/// The byte that new memory is filled with, in decimal.
inline constexpr const char* fill_variable = "PARITY_TRACE_FILL";
/// The most bytes of results that one trace holds.
inline constexpr const char* keep_variable = "PARITY_TRACE_KEEP";
/// If set, every array is looked at before and after every launch.
inline constexpr const char* thorough_variable = "PARITY_TRACE_THOROUGH";

/// "FIRST LAST" for each rank: the launches of the main loop, if only that and the whole run are to
/// be timed.
inline constexpr const char* loop_variable = "PARITY_TRACE_LOOP";
/// "BYTES OFFSET OFFSET;BYTES OFFSET": allocations of those sizes are cut into arrays there.
inline constexpr const char* cuts_variable = "PARITY_TRACE_CUTS";

/// Four bytes of memory that nothing has written.
inline std::uint32_t unset_half(std::uint8_t fill) { return fill * 0x01010101U; }

/// Later processes of one rank, as a script starts them, count from 2.
inline std::string file_name(std::uint32_t rank, const std::string& run,
                             std::uint32_t process = 1) {
  return "rank-" + std::to_string(rank) + "." + run +
         (process > 1 ? ".process-" + std::to_string(process) : "");
}

struct Rank {
  std::uint32_t rank = 0;
  std::uint32_t ranks = 1;
};

/// This process's place under mpirun or srun, if it was started by one.
inline std::optional<Rank> launcher_rank() {
  const auto number = [](const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<std::uint32_t>(std::strtoul(text, nullptr, 10)) : none;
  };
  // A batch script has SLURM_PROCID too, but is no step of srun's. The shell of `srun --pty` is one
  // task of a step, but what is started from it is no rank of that step.
  const bool under_srun =
      number("SLURM_STEP_NUM_TASKS") != none && number("SLURM_PTY_PORT") == none;
  const std::array<std::array<const char*, 2>, 6> launchers = {
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {under_srun ? "SLURM_PROCID" : "", "SLURM_STEP_NUM_TASKS"},
       {"PALS_RANKID", ""},
       {"PMIX_RANK", ""}}};
  for (const auto& [rank, ranks] : launchers) {
    if (number(rank) != none) return Rank{number(rank), number(ranks) != none ? number(ranks) : 0};
  }
  return std::nullopt;
}

}  // namespace parity::trace
