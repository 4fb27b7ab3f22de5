// Small questions that several reports ask of a record.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/model/outcome.hpp"

namespace parity::report {

using Results = std::vector<const Result*>;

template <class Predicate>
Results select(const Record& record, const Predicate& wanted) {
  Results results;
  for (const Result& result : record.results) {
    if (wanted(result)) results.push_back(&result);
  }
  return results;
}

inline Results results_of(const Record& record) {
  return select(record, [](const Result&) { return true; });
}

inline bool is_timed(const BackendResult& backend) { return backend.median_ms > 0; }
bool is_timed(const Result& result);
/// The named back end's part of a result, or null if it was not timed.
const BackendResult* timed_backend(const Result& result, const std::string& name);
/// Baselines first, then in alphabetical order.
std::vector<std::string> timed_backend_names(const Results& results);

/// A contestant's name as a sentence spells it.
std::string in_prose(const std::string& contestant);
std::vector<Race> all_races(const Results& results);
/// Such as "Kokkos's time over CUDA's", or more general words if the races have several pairs.
std::string ratio_meaning(const std::vector<Race>& races);
/// The row's title, and the contestant if the row has several beside its baseline.
std::string title_of(const Race& race);

/// A sweep's many sizes would outvote the cases, and a case that declares no work measures a fixed
/// cost. So means take only the first role that there is, and plots keep the roles apart.
enum class Role { main, fixed_cost, sweep };
Role role_of(const Result& result);

std::string scenario_of(const Result& result);
/// "name [label]": the title without the variant.
std::string case_of(const Result& result);
/// Such as "n=8 precision=f32".
std::string describe(const Settings& parameters);
/// Such as "24 identical, 2 differ".
std::string count_verdicts(const Results& results);

/// The card, or the processor if no card was used.
std::string machine_of(const Environment& environment);

using Facts = std::vector<std::pair<std::string, std::string>>;
/// The machine and the build, by name. Every environment gives the same names in the same order.
Facts setup_of(const Environment& environment);
/// The same for the measured ceilings.
Facts ceilings_of(const Environment& environment);

}  // namespace parity::report
