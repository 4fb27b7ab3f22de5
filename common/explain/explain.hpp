// --explain: looks into the kernels of profiled rows, and adds the causes to their findings.
#pragma once

#include <string>

#include "core/system/child.hpp"
#include "parity/result.hpp"

namespace parity {

/// Once every row is observed: reads machine code and counters, and adds the causes.
void explain_rows(Record& record);

/// The one row has both programs' profiles. Given their `input`, each is run again for counters,
/// for a few seconds more than a run takes.
void explain_programs(Record& record, const Both<std::vector<std::string>>& executables,
                      SharedInput* input = nullptr, double run_seconds = 0);

/// Works out the causes anew from the observations in a result file. It needs no GPU.
void explain_again(Record& record);

/// Nsight Compute reads counters only of a process that it starts, so for pairs it starts this
/// program again. That is safe if these are the process's own arguments.
void allow_restart(const char* const* argv);

/// Set in a process that was so started: lines of a row's number and a contestant's name.
inline constexpr const char* counting_variable = "PARITY_COUNT_LAUNCHES";

}  // namespace parity
