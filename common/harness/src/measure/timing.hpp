#pragma once

#include <vector>

#include "parity/engine.hpp"

namespace parity {

/// Times runs that have passed their check, and fills in samples, ratio, control and gate.
/// GPU runs are taken in pairs; each host run is timed alone.
void time_runs(const std::vector<Run*>& runs, const Request& request, Result& result);

/// The share of whichever measured ceiling binds the declared work.
void add_ceiling_shares(const std::vector<Run*>& runs, const Environment& environment,
                        Result& result);

/// In GB/s, counting bytes read and written.
double measure_host_copy(int threads);

}  // namespace parity
