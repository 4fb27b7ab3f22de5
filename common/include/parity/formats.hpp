// Every way to show a result record. Each returns the whole text.
#pragma once

#include <string>
#include <vector>

#include "parity/result.hpp"

namespace parity {

/// For a terminal: the environment, a row per result, causes, and every failure in full.
std::string to_table(const Record& record);
std::string to_markdown(const Record& record);
std::string to_junit(const Record& record);
std::string to_csv(const Record& record);
/// Google Benchmark's JSON, which its compare.py reads.
std::string to_benchmark_json(const Record& record);

/// One self-contained page. Records from different environments stand side by side.
std::string to_html(const std::vector<Record>& records);
/// The page's ratio plot, as a file of its own.
std::string to_ratio_svg(const std::vector<Record>& records);
/// The long-form CSV of Intel's P3 Analysis Library: a time for each application, problem and
/// platform.
std::string to_p3(const std::vector<Record>& records);

/// All results in one record, such as those of a job array.
Record merge(const std::vector<Record>& records);

}  // namespace parity
