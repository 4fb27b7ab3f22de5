// Optional, header-only: all of `main` for a program of pairs. It needs Kokkos.
#pragma once

#include <vector>

#include "parity/command_line.hpp"
#include "parity/kokkos.hpp"
#include "parity/pair.hpp"

namespace parity {

/// Parity's whole command line over `pairs`, with Kokkos on its default space.
inline int run_pairs(int argc, const char* const* argv, const std::vector<Pair>& pairs) {
  Catalogue catalogue;
  add_kokkos_backend(catalogue);
  for (const Pair& pair : pairs) pair.add_to(catalogue);
  return run_command_line(argc, argv, catalogue);
}

}  // namespace parity
