// What the formats show of a row of two whole programs. Each takes a result that has `programs`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parity/result.hpp"
#include "report/facts.hpp"
#include "report/html/plots.hpp"
#include "report/programs/facts.hpp"
#include "report/text/document.hpp"

namespace parity::report {

/// Do they agree, where do they part, and where is the time lost. A sentence is left out if a
/// program failed before it could be answered.
std::vector<std::string> three_sentences(const Result& result);

/// Both commands, and what kind of program each is.
Section program_commands(const Result& result);
/// What failed or could not be traced, and other remarks.
Document program_remarks(const Result& result);
/// The first difference, the suspect and the first NaN, with their elements.
Document program_sites(const Result& result, Length length);
/// Where the arrays and kernels that the lead names are in the source.
Section program_places(const Result& result);
Section program_arrays(const Result& result, Length length);
/// The account of time, the gate and any causes.
Section program_times(const Record& record, const Result& result, Length length);
/// The whole account of time, unless a screen holds it.
Section every_kernel(const Record& record, const Result& result);
/// The three sentences, and all of the above on one screen.
Document program_report(const Record& record, const Result& result);

/// The distance over the launches of the arrays that ever differ: together, and each alone.
Figure distance_plot(const Result& result);
Figure distance_panels(const Result& result);
/// Each kernel's error on identical inputs, against the size of rounding.
Figure own_error_plot(const Result& result);
/// A bar for each share of the time lost.
Figure gap_plot(const Result& result);

/// Cells for the result's own line of a CSV file, then a line for each share of the time. All
/// have the same names in the same order, also for a result without `programs`.
std::vector<Facts> program_cells(const Result& result);

/// Nothing if the finding is not one about whole programs.
std::optional<std::string> program_sentence(const Finding& finding);

}  // namespace parity::report
