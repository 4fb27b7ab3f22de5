#pragma once

#include "programs/lineup/kernel_groups.hpp"
#include "programs/verdict/judgement.hpp"
#include "programs/verdict/repeats.hpp"

namespace parity::programs {

/// Judges the results that two finished traces of one process hold: all but what is printed.
Judgement judge_process(const Lineup& lineup, const KernelGroups& groups, const Rules& rules,
                        const Both<Steadiness>& repeats, bool has_printed_results);

/// The pairs of kernels in different streams that the program left free to race for an array.
std::vector<trace::RaceRecord> possible_races(const Trace& trace);

}  // namespace parity::programs
