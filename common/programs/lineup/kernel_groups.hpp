#pragma once

#include <map>

#include "programs/lineup/side.hpp"

namespace parity::programs {

/// A kernel's label and symbol, which are the same in every run of one program.
using KernelKey = std::pair<std::string, std::string>;

/// For each side's kernels, the share of its launches in each group of kernels that do one piece of
/// work. One that finishes several kernels' reductions is in several groups.
using KernelGroups = Both<std::map<KernelKey, std::map<Index, double>>>;

/// `given` are pairs of kernels that the user knows; `none` there leaves the other alone.
KernelGroups group_kernels(const Lineup& lineup, const std::vector<Both<Index>>& given);

}  // namespace parity::programs
