// Stands in for profiler_cupti.cpp in a build without CUDA or without CUPTI's headers.
#include "device/profiler.hpp"

namespace parity {

std::optional<Profile> profile(const Launch& /*launch*/, std::string& why_not) {
  why_not = "this program was built without CUPTI, the CUDA profiling library";
  return std::nullopt;
}

}  // namespace parity
