// What a record amounts to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parity/result.hpp"

namespace parity {

/// One contestant's time over the baseline's.
struct Race {
  const Result* row;
  std::string contestant;
  Interval ratio;
  Gate gate;
};
std::vector<Race> races_of(const Result& row);

enum class NotShown { vacuous, unverified, inconclusive, ungated, doubted };

/// What a row that did not fail leaves open, the gravest first.
std::vector<NotShown> not_shown(const Record& record, const Result& row);

/// Whether a gate was asked for, all results agree, and yet no ratio was there to judge.
bool gate_is_blind(const Record& record);

}  // namespace parity
