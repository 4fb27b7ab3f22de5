#pragma once

#include <string>

namespace parity {

/// A kernel's symbol as a person would name it: without namespaces or parameters and, for a Kokkos
/// kernel, as the user's functor instead of the wrapper that launches it.
std::string readable_kernel_name(const std::string& symbol);

/// The name of a traced kernel: its Kokkos label, if the user gave one. A lambda is `function#N`,
/// whichever template launches it.
std::string traced_kernel_name(const std::string& label, const std::string& symbol);

}  // namespace parity
