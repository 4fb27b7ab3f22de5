// Small questions that the views of two whole programs share, and how they spell the answers.
#pragma once

#include <string>
#include <vector>

#include "parity/result.hpp"

namespace parity::report {

/// `screen` fits a terminal: it shortens names, and counts what it leaves out.
enum class Length { screen, full };

/// The record without its rows of whole programs.
Record without_programs(const Record& record);

/// A relative distance, such as "3.1e-16" or "0.02". "NaN" stands for one side not being a number.
std::string distance_text(double distance);
/// A kernel's or an array's name, short enough for a sentence or a table.
std::string brief_name(const std::string& name);
/// The second program's name, and the baseline's too if it is another: "conduct (diffuse in A)".
std::string paired_name(const ProgramComparison& programs, const Both<std::string>& names);

/// Such as "8000 f64, allocated in grow (mesh.cpp:12) from main (main.cpp:40)"; may be empty.
std::string about_array(const ArrayHistory& array, std::size_t side);
/// The lines of a place, as one.
std::string place_text(const std::string& callers);

/// The arrays that hold results, the furthest apart at the end first.
std::vector<const ArrayHistory*> judged_arrays(const ProgramComparison& programs);
bool ends_apart(const ArrayHistory* array);

/// A line of the account of time.
struct TimeLine {
  Both<std::string> names;
  Both<std::int64_t> launches{};
  Both<double> ms{};
  bool outside = false;

  double lost() const { return ms[1] - ms[0]; }
};

struct TimeAccount {
  /// Kernels by time lost, then the sum of those left out, then the time outside kernels.
  std::vector<TimeLine> parts;
  TimeLine kernels;
  /// The sum of the parts. In a result that does not tell it apart, it is the whole run.
  TimeLine loop;
  std::vector<TimeLine> phases;  ///< set-up and wind-down
  TimeLine whole;
  bool level = false;         ///< whether the gap is too small to matter
  bool within_noise = false;  ///< whether repeated runs could not tell it from none

  /// Such as "52%"; empty if there is no gap to share.
  std::string share_of_gap(const TimeLine& line) const;
};

/// Names the `most_kernels` that lose or gain most.
TimeAccount account_of(const Result& result, std::size_t most_kernels,
                       Length names = Length::screen);

}  // namespace parity::report
