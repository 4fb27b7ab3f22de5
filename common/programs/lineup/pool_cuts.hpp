// Where one program carves its arrays from a pool and the other allocates each.
#pragma once

#include <map>

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// For each size of allocation, the offsets at which arrays begin in it.
using Cuts = std::map<std::uint64_t, std::set<std::uint64_t>>;

/// For one side's allocations that are far larger than any of the other's, and have no like. Those
/// that `named` lists stay whole.
Cuts find_pool_cuts(const Trace& own, const Trace& other, const std::set<std::string>& named);

}  // namespace parity::programs
