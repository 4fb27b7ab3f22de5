#pragma once

#include <string>

namespace parity {

/// A kernel's symbol as a person would name it: without namespaces or parameters and, for a Kokkos
/// kernel, as the user's functor instead of the wrapper that launches it.
std::string readable_kernel_name(const std::string& symbol);

}  // namespace parity
