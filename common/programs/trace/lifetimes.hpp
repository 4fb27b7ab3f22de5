// From a trace's allocations to its arrays.
#pragma once

#include "programs/trace/trace.hpp"

namespace parity::trace {

/// What fingerprints suggest about a type.
struct TypeVotes {
  double all = 0;
  double f32 = 0;
  double integer = 0;
  double address = 0;

  void add(const Fingerprint& print);
  Element winner() const;
};

struct Lifetime {
  std::uint64_t bytes = 0;
  std::string label;
  Labelled how = Labelled::by_program;
  std::uint32_t born = 0;  ///< the next step at the time
  std::uint32_t released = none;
  std::uint32_t first_writer = none;
  std::uint32_t last_download = none;
  std::uint32_t last_look_before = none;  ///< the step before which a change was last found
  std::string callers;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> addresses;
  TypeVotes votes;
  Contents contents;  ///< the last that were kept
  std::uint32_t array = none;
};

/// Makes one array of allocations that follow one another with the same label or first writer,
/// and sets each one's `array`.
std::vector<TracedArray> gather_arrays(std::vector<Lifetime>& lifetimes,
                                       const std::vector<TracedKernel>& kernels);

State state_of(const Fingerprint& print, Element element);

}  // namespace parity::trace
