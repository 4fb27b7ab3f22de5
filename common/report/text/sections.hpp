// The parts of a report on one record. A part with nothing to say is an empty section.
#pragma once

#include "report/facts.hpp"
#include "report/text/document.hpp"

namespace parity::report {

/// The machine, the build and the ceilings, in a few lines.
Section heading(const Record& record);
/// A row per result. Long runs of passing, untimed results are counted instead.
Document result_tables(const Record& record);
Section dispatch_times(const Record& record);
Section notes(const Record& record);
Section gate(const Record& record);
/// For each explained result: both sides' profiles, and the causes of any gap.
Document explanations(const Record& record);
/// Every failure in full, and the differences that a tolerance allowed.
Document mismatches(const Record& record);
/// The verdicts, and what was not shown.
Section closing_count(const Record& record);

/// Why a ratio did not pass the gate.
std::string gate_finding(const Interval& ratio, Gate outcome, double max_ratio);
std::string gate_finding(const Race& race, const std::optional<double>& max_ratio);
/// Ends a gate's section with its count and any advice, or with why nothing was judged.
void close_gate(Section& section, std::map<Gate, int> counts, const std::string& why_none);
inline constexpr const char* inconclusive_advice =
    "An inconclusive result does not fail the gate. To settle it, time for longer "
    "(--max-seconds), use a larger size, or run on a machine that is otherwise idle.";

}  // namespace parity::report
