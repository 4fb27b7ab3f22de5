// The traces of one program's runs, ranks and processes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace parity::trace {

std::string times_run(int number);
bool is_times_run(const std::string& run);

struct TraceFile {
  std::string path;
  std::uint32_t rank;
  std::string run;
  std::uint32_t process;  ///< rises in the order in which a rank's processes started
};

/// By rank, run and process. None if there is no such folder.
std::vector<TraceFile> trace_files(const std::string& folder);
std::vector<TraceFile> files_of_run(const std::string& folder, const std::string& run);

/// A file of this name says that the last try at that run gave no trace.
std::string failure_mark(const std::string& folder, std::uint32_t rank, const std::string& run);
std::vector<TraceFile> failure_marks(const std::string& folder);

/// Closes a trace once its program has ended, and adds what only its parent knows. Throws
/// InputError if the trace could not be written, now or while the program ran.
void seal(const std::string& path, bool ended_by_itself,
          const std::map<std::string, std::string>& facts);

/// The tracing library that was built or installed with this program. Throws BackendError.
std::string library_path();

}  // namespace parity::trace
