// Kernels that do next to nothing, so that their time is the fixed cost of launching them.
// With base = table[0], and unsigned sums that wrap:
//
//   range, team, view   y[i] = base + i
//   team-scratch        y[i] = base + (i ^ 127): each team of 128 swaps its values end for end
//   large-functor       y[i] = table[i % 256] + i, with the table passed by value
//   reduction           sum = the sum of base + i over i < n, in 64 bits, returned to the host
#pragma once

#include <algorithm>
#include <cstdint>

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::overheads {

inline constexpr int tile = 128;
inline constexpr int table_size = 256;

using Sum = std::uint64_t;

/// 1 KiB: Kokkos 4 passes a functor of 512 bytes or more through constant memory.
struct LargeArgument {
  std::uint32_t entry[table_size];
};

inline LargeArgument table_of(const Workspace& workspace) {
  LargeArgument table{};
  std::copy_n(workspace.problem().array("table").data<std::uint32_t>(), table_size, table.entry);
  return table;
}

Scenario scenario();

Launch cuda_direct(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);

}  // namespace parity::overheads
