// Stands in for profiler_cupti.cpp in a build without CUDA or without CUPTI's headers.
#include "analyse/causes.hpp"

namespace parity {

std::optional<Profile> profile(Run& /*run*/, std::string& why_not) {
  why_not = "this program was built without CUPTI, the CUDA profiling library";
  return std::nullopt;
}

}  // namespace parity
