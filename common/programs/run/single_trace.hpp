// `parity trace`: one run of one rank, in a folder that other ranks share.
#pragma once

#include "programs/run/recording.hpp"

namespace parity::programs {

/// The first timed run that this rank does not have yet.
std::string next_times_run(const std::string& folder);

/// Runs the program with this process's input and output. Its trace replaces the earlier one only
/// once it is whole; until then, a mark keeps `diff` from using that one. Throws BackendError if
/// the program fails, and InputError if the trace cannot be written.
void record_trace(const std::vector<std::string>& command, const Recording& recording);

}  // namespace parity::programs
