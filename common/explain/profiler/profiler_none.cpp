// Stands in for profiler_cupti.cpp in a build without CUDA or without CUPTI's headers.
#include "explain/profiler/profiler.hpp"

namespace parity {

void label_next_kernels(const char* /*label*/, std::uint32_t /*device*/, std::uint64_t* /*id*/) {}

std::optional<Profile> profile(const std::function<void()>& /*launch*/, std::string& why_not) {
  why_not = "this program was built without CUPTI, the CUDA profiling library";
  return std::nullopt;
}

}  // namespace parity
