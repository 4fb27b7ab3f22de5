#pragma once

#include <vector>

#include "parity/finding.hpp"
#include "parity/problem.hpp"

namespace parity {

/// The reasons why a kernel that does nothing would have given `outputs` too. `idle` holds the
/// outputs as they were before the launch, if they were anything but poison. An edge case may be
/// meant to have nothing to do.
std::vector<Finding> find_vacuity(const Problem& problem, const Arrays& outputs, const Arrays& idle,
                                  bool is_edge);

}  // namespace parity
