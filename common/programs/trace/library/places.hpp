// Where in the program's source a call was made.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace parity::trace {

/// The nearest few callers outside CUDA, Kokkos, Thrust and the standard library, one to a line, as
/// "function (file:line)". Empty if the program has no symbols. `stub` is a function to pass over.
std::string callers_in_program(std::string_view stub = {});

/// Tells apart the places from which kernels are launched, in the same way in every run. Kokkos's
/// own get 0, but show which callers are its own.
std::uint64_t key_of_callers(bool is_kokkos_own, bool reduces);

}  // namespace parity::trace
