// One process's trace, read into memory.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "programs/trace/form.hpp"
#include "programs/trace/format.hpp"
#include "programs/trace/mapped_file.hpp"

namespace parity::trace {

/// What an array seems to hold, judged from its bits over the whole run.
enum class Element { f64, f32, integer };

/// A fingerprint, read as its array's type.
struct State {
  std::uint64_t ordered = 0;
  std::uint64_t unordered = 0;
  Sums sums{};
  std::uint32_t count = 0;  ///< of elements that are not zero
  std::uint32_t nans = 0;
};

struct Write {
  std::uint32_t step;
  std::uint32_t array;
  std::uint32_t allocation;  ///< its number in the file
  /// If it was seen late, the first launch that may have made it. Else `none`.
  std::uint32_t since_launch;
  State state;
};

/// An allocation, or a temporary that is allocated again and again.
struct TracedArray {
  std::string name;  ///< its label, or "array#N"
  bool labelled = false;
  bool is_piece = false;  ///< of a pool
  std::string label;
  std::uint64_t bytes = 0;
  Element element = Element::f64;
  std::string callers;  ///< where it was allocated
  /// Inside it, and how often each was given, in the order in which they reached that count.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> addresses;
  std::optional<Form> form;            ///< if the trace has values that show it
  bool holds_addresses = false;        ///< what look like pointers, that no kernel writes
  std::uint32_t last_download = none;  ///< the step before it
  std::uint32_t released = none;       ///< the file's step that follows its last free
};

struct TracedKernel {
  Action action = Action::host_code;
  bool reduces = false;
  std::string label;
  std::string symbol;
  std::string name;                  ///< that no other has
  std::string shared_name;           ///< that others may have too
  std::string callers;               ///< where it was first launched
  std::vector<std::uint32_t> reach;  ///< sorted arrays; none if that is not known
  std::vector<std::uint32_t> reads;  ///< sorted arrays; on the host, some of those that it reads
  std::optional<ShapeRecord> shape;

  bool is_launch() const { return action <= Action::host_kernel; }
  bool is_kokkos_own() const {
    return label.rfind("Kokkos::View", 0) == 0 || sets_up_kokkos(symbol);
  }
};

std::string name_of(const TracedKernel& kernel);

/// The file's steps, and one of `host_code` wherever changes were found between two of them.
struct Step {
  std::uint32_t kernel;
  std::uint32_t first_write;
  std::uint32_t end_write;
  std::uint32_t launch;    ///< how many launches came before it
  std::uint32_t recorded;  ///< its number in the file, or that of the step that it precedes
  bool reports;            ///< whether the host then gets a result
  std::uint32_t source;    ///< the array that a copy reads
};

/// Values that may be a result.
struct Kept {
  Occasion occasion;
  std::uint32_t array;  ///< `none` for a reduction's value
  std::uint32_t allocation;
  std::uint32_t steps;  ///< how many came before it
  std::uint32_t write;  ///< the allocation's last before it, or `none`
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t hash;
  std::uint64_t place;  ///< 0 if the trace does not have the values

  bool is_handover() const { return occasion >= Occasion::download; }
};

struct Allocated {
  std::uint32_t array;  ///< `none` if it is Kokkos's own
  std::uint64_t bytes;
};

struct Argument {
  std::uint32_t recorded_step;
  std::uint32_t word;
  std::uint64_t bits;
};

struct Trace {
  std::uint32_t version = format_version;
  std::uint32_t rank = 0;
  std::uint32_t ranks = 0;
  /// False after a crash, a kill or a fault of the GPU.
  bool finished = false;
  std::uint32_t launches = 0;
  std::map<std::string, std::string> facts;
  std::map<std::string, double> untraced;
  std::vector<TracedKernel> kernels;
  std::vector<TracedArray> arrays;
  std::vector<Step> steps;
  std::vector<Write> writes;  ///< in order of step
  std::vector<Argument> arguments;
  std::vector<SpanRecord> spans;
  std::vector<Allocated> allocations;  ///< by their numbers in the file
  std::vector<Kept> kept;              ///< in the order of the run
  std::vector<RaceRecord> races;
  Regions regions;
  std::uint8_t fill = 0;
  MappedFile file;

  const TracedKernel& kernel_of(std::uint32_t step) const { return kernels[steps[step].kernel]; }
  /// Empty if the trace does not have it.
  std::string fact(const std::string& key) const;
  bool on_gpu() const { return facts.count("gpu") > 0; }
  Contents contents(const Kept& values) const {
    return {file.bytes.substr(values.place, values.place != 0 ? values.bytes : 0), fill, &regions};
  }
};

/// Nothing, unless the program ran on a GPU and the CUDA half of the library did not start.
std::optional<std::string> why_gpu_is_unseen(const Trace& trace);

/// Throws InputError, naming `name`, the place and the cause.
Trace read_trace(const MappedFile& file, const std::string& name);
Trace read_trace(const std::string& path);
std::map<std::string, std::string> read_facts(const std::string& path);

}  // namespace parity::trace
