// --explain: gathers the observations, after all timing, and adds the causes to each row.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity {

/// Profiles a row's contestants, freshly prepared, and sees whether they repeat themselves.
/// `notes` are the whole record's.
void observe_row(std::deque<Run>& runs, Result& row, std::vector<std::string>& notes);

/// Once every row is observed: reads machine code and counters, and adds the causes.
void explain_rows(Record& record);

/// The one row has both programs' profiles. With `may_run`, each is run again for counters.
void explain_programs(Record& record, const Both<std::string>& executables, bool may_run);

/// Works out the causes anew from the observations in a result file. It needs no GPU.
void explain_again(Record& record);

/// Nsight Compute reads counters only of a process that it starts, so for pairs it starts this
/// program again. That is safe if these are the process's own arguments.
void allow_restart(const char* const* argv);

/// Prepares one contestant of one row, and lends it to `use`.
using Rebuild = std::function<void(std::size_t row, const std::string& contestant,
                                   const std::function<void(Run&)>& use)>;

/// In a process that was so started, makes the launches that are to be counted, and exits.
void serve_counting(const Rebuild& rebuild);

}  // namespace parity
