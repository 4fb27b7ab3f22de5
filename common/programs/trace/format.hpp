// The trace file, and how the program instructs the tracing library. See docs/trace-format.md.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "programs/trace/fingerprint.hpp"

namespace parity::trace {

inline constexpr std::array<char, 8> magic = {'\x89', 'P', 'A', 'R', 'I', 'T', 'Y', '\n'};
inline constexpr std::uint32_t format_version = 1;
/// In place of the number of a step, kernel or array.
inline constexpr std::uint32_t none = 0xffffffff;

struct FileHeader {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t finished;  ///< 0 until the program exits by itself
  std::uint64_t bytes;     ///< of the header and every whole record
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
};

/// Followed by `bytes`, which are one of the records below and then its text, and by zeros up to
/// a multiple of 8.
struct RecordHeader {
  Tag tag;
  std::uint32_t bytes;
};

/// Its text is a key and then a value.
struct FactRecord {
  static constexpr Tag tag = Tag::fact;
  std::uint32_t key_bytes;
};

/// What a step does. Only the first two are launches.
enum class Action : std::uint32_t { gpu_kernel, host_kernel, upload, copy, fill, host_code };

/// Kernels, arrays and steps are numbered from 0 as they appear. The text is Kokkos's label and
/// then the mangled symbol.
struct KernelRecord {
  static constexpr Tag tag = Tag::kernel;
  Action action;
  std::uint32_t reduces;  ///< 1 for a Kokkos reduction or scan
  std::uint32_t label_bytes;
};

struct ArrayRecord {
  static constexpr Tag tag = Tag::array;
  std::uint64_t bytes;
};

/// What Kokkos knows of an array. Its text is the label.
struct LabelRecord {
  static constexpr Tag tag = Tag::label;
  std::uint64_t bytes;  ///< without Kokkos's header
  std::uint32_t array;
  std::uint32_t internal;  ///< 1 for Kokkos's own memory, which is left out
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

/// The host read the array after the last step.
struct DownloadRecord {
  static constexpr Tag tag = Tag::download;
  std::uint32_t array;
};

/// Its text names something that the program used and the trace does not show.
struct UntracedRecord {
  static constexpr Tag tag = Tag::untraced;
  std::uint32_t count;
};

/// `start_up` ends when Kokkos is initialised; what came before it is not timed.
enum class Activity : std::uint32_t { kernel, copy, host_copy, allocation, wait, start_up };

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

/// The library writes FOLDER/rank-N.RUN, where RUN is "values", "again" or "times-K".
inline constexpr const char* folder_variable = "PARITY_TRACE_FOLDER";
inline constexpr const char* run_variable = "PARITY_TRACE_RUN";
/// If set, every array is looked at after every launch.
inline constexpr const char* thorough_variable = "PARITY_TRACE_THOROUGH";
/// Names from `dump_name`, with spaces between them: the arrays to write to FOLDER in full.
inline constexpr const char* dump_variable = "PARITY_TRACE_DUMP";

inline std::string file_name(std::uint32_t rank, const std::string& run) {
  return "rank-" + std::to_string(rank) + "." + run;
}

inline std::string dump_name(std::uint32_t rank, std::uint32_t array, std::uint32_t step,
                             bool before) {
  return "dump-" + std::to_string(rank) + "-" + std::to_string(array) + "-" + std::to_string(step) +
         (before ? "-before" : "-after");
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
  // A batch script has SLURM_PROCID too, but is no step of srun's.
  const bool under_srun = number("SLURM_STEP_NUM_TASKS") != none;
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
