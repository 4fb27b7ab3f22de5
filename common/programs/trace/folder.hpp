// The traces of one program's runs and ranks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace parity::trace {

inline constexpr const char* values_run = "values";
inline constexpr const char* again_run = "again";
std::string times_run(int number);

struct TraceFile {
  std::string path;
  std::uint32_t rank;
  std::string run;
  bool second_process;  ///< whether another process had taken the rank's name
};

/// By rank and run. None if there is no such folder.
std::vector<TraceFile> trace_files(const std::string& folder);

/// The paths of one run, by rank. Throws InputError if a rank is missing below the last.
std::vector<std::string> paths_of_run(const std::string& folder, const std::string& run);

/// For a program that gave up, and so closed its trace as if it had finished.
void mark_unfinished(const std::string& path);

/// The tracing library that was built or installed with this program. Throws BackendError.
std::string library_path();

}  // namespace parity::trace
