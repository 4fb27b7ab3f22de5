// The GPU's own times for kernels and copies, from CUPTI's activity records.
#pragma once

#include "programs/trace/library/log.hpp"

namespace parity::trace {

void start_activities(Log& log, std::uint64_t now_ns);
/// Says which kernel the driver call with this correlation number launches.
void expect_activity(std::uint32_t correlation, std::uint32_t kernel);
void flush_activities();

}  // namespace parity::trace
