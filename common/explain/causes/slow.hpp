#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/causes/work.hpp"

namespace parity::causes {

/// A cause with its evidence, and the most time that it could cost.
struct Suspect {
  Finding finding;
  double ms = 0;
};

/// Everything that could make `slow` take longer than `fast`, most telling evidence first.
std::vector<Suspect> kernel_suspects(const Work& slow, const Work& fast,
                                     const DeviceLimits& device);

/// The same for the time outside kernels. For whole programs, `idle_gaps` has the extra ms that
/// `slow` spends in "copies", "waits" and "host".
std::vector<Suspect> host_suspects(const BackendResult& slow, const BackendResult& fast,
                                   const Tally& idle_gaps);

/// What only `slow`'s machine code has. Without counters, nothing shows that it ever runs.
std::vector<FindingKind> unconfirmed_suspects(const Work& slow, const Work& fast);

/// The kernels that hold most of the gap between `contestant` and the baseline, in pairs.
std::vector<Both<Kernels>> kernels_behind_gap(const Result& row, const std::string& contestant);

std::vector<Finding> why_slower(const Result& row, const std::string& contestant);

}  // namespace parity::causes
