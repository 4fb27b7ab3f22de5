#pragma once

#include <deque>
#include <string>
#include <vector>

#include "parity/engine.hpp"

namespace parity {

/// What --explain adds to a row that did not fail. `runs` are its contestants, freshly prepared,
/// with the baseline first. `notes` are the whole record's.
void explain_row(std::deque<Run>& runs, Result& row, std::vector<std::string>& notes);

}  // namespace parity
