// What --explain needs to see of contestants, after all timing.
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

/// Prepares one contestant of one row, and lends it to `use`.
using Rebuild = std::function<void(std::size_t row, const std::string& contestant,
                                   const std::function<void(Run&)>& use)>;

/// In a process that Nsight Compute started again, makes the launches that are to be counted, and
/// exits.
void serve_counting(const Rebuild& rebuild);

}  // namespace parity
