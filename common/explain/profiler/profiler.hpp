#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "parity/profile.hpp"

namespace parity {

/// Runs `launch` once under CUPTI. Gives nothing, and says why, if the profiler is unavailable.
std::optional<Profile> profile(const std::function<void()>& launch, std::string& why_not);

/// A `Backend::LabelListener` that names the kernels of the profile being taken.
void label_next_kernels(const char* label, std::uint32_t device, std::uint64_t* id);

}  // namespace parity
