#include "programs/trace/folder.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "core/build_facts.hpp"
#include "parity/error.hpp"
#include "programs/trace/format.hpp"

namespace parity::trace {

namespace fs = std::filesystem;

std::string times_run(int number) { return concat("times-", number); }

std::vector<TraceFile> trace_files(const std::string& folder) {
  const std::string prefix = "rank-";
  std::vector<TraceFile> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    if (name.rfind(prefix, 0) != 0) continue;
    std::uint32_t rank = 0;
    const auto [end, error] =
        std::from_chars(name.data() + prefix.size(), name.data() + name.size(), rank);
    if (error != std::errc() || *end != '.') continue;
    const std::string rest = end + 1;
    const std::string run = rest.substr(0, rest.find(".process-"));
    const bool times = run.rfind("times-", 0) == 0 && run.find('.') == std::string::npos;
    if (times || run == values_run || run == again_run) {
      files.push_back({entry.path(), rank, run, run != rest});
    }
  }
  std::sort(files.begin(), files.end(), [](const TraceFile& a, const TraceFile& b) {
    return std::tie(a.rank, a.path) < std::tie(b.rank, b.path);
  });
  return files;
}

std::vector<std::string> paths_of_run(const std::string& folder, const std::string& run) {
  std::vector<std::string> paths;
  for (const TraceFile& file : trace_files(folder)) {
    if (file.run != run || file.second_process) continue;
    if (file.rank != paths.size()) refuse(folder, " has no ", file_name(paths.size(), run));
    paths.push_back(file.path);
  }
  return paths;
}

void mark_unfinished(const std::string& path) {
  const decltype(FileHeader::finished) no = 0;
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(offsetof(FileHeader, finished));
  file.write(reinterpret_cast<const char*>(&no), sizeof(no));
  if (!file.flush()) refuse("cannot write ", path);
}

std::string library_path() {
  constexpr const char* name = "libparity_trace.so";
  const fs::path own = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (own / PARITY_LIBRARY_FROM_PROGRAM / name).lexically_normal();
  // Empty unless another project has fetched Parity, and built the library in its own tree.
  const fs::path fetched{PARITY_FETCHED_LIBRARY_DIR};
  for (const fs::path& path : {own / name, installed, fetched.empty() ? fetched : fetched / name}) {
    if (fs::exists(path)) return path;
  }
  throw BackendError(concat("the tracing library is neither beside this program nor at ",
                            installed.string(), "; it is installed with the parity program"));
}

}  // namespace parity::trace
