// factor[i] is the smallest prime factor of number[i], or number[i] itself if that is prime.
//
// Both variants use factor[i] as the flag that stops the search. It starts at a divisor of the
// number and only ever falls, by an atomic minimum, to another. A candidate is skipped only if it
// is no smaller than a value that the flag has held, so the smallest is always tried, and no launch
// shape or timing can change the result. The flag guards no other data: relaxed order is enough,
// and a stale read costs time alone.
#pragma once

#include <cmath>
#include <cstdint>

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::factor {

/// Kokkos 4 has native GPU atomics for this type, and loops for `unsigned long long`.
using Number = std::uint64_t;

inline constexpr int most_threads = 1024;
inline constexpr std::uint32_t largest_root = 0xffffffff;

template <class T>
PARITY_FUNCTION T smaller(T a, T b) {
  return b < a ? b : a;
}

/// floor(sqrt(n)). Rounding n to a double can leave the root one too large, but never too small.
PARITY_FUNCTION std::uint32_t integer_root(Number n) {
  const auto estimate = static_cast<Number>(::sqrt(static_cast<double>(n)));
  const auto root = smaller<Number>(estimate, largest_root);
  return static_cast<std::uint32_t>(root * root > n ? root - 1 : root);
}

/// The last divisor that a `direct` thread at `d` tries before it reads the flag again. That is at
/// every 32nd trial, but sooner at first, so that a small factor still ends the search at once.
PARITY_FUNCTION Number end_of_run(Number d, Number stride, Number root) {
  return smaller(d + smaller(d, 31 * stride), root);
}

/// The blocks that search one number, and the threads of each.
struct Grid {
  int blocks;
  int threads;
};

/// The user's `blocks` and `threads`, or else a grid that fills the GPU or the host's threads.
/// On a host, direct's is cut down to what can run at once.
Grid direct_grid(const Workspace& workspace);
Grid tuned_grid(const Workspace& workspace);

Scenario scenario();
Array read_numbers(const std::string& path, Problem& problem);
/// By Miller and Rabin's test and Pollard's rho, for n of 2 or more.
std::uint64_t smallest_prime_factor(std::uint64_t n);
Reference reference(const Problem& problem);

Launch cuda_direct(Workspace& workspace);
Launch cuda_tuned(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);
Launch kokkos_tuned(Workspace& workspace);

}  // namespace parity::factor
