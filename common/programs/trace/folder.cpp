#include "programs/trace/folder.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "core/build_facts.hpp"
#include "core/system/library_search.hpp"
#include "parity/error.hpp"
#include "programs/trace/mapped_file.hpp"
#include "programs/trace/record_stream.hpp"

namespace parity::trace {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view mark_suffix = ".failed";

std::string fact_bytes(const std::string& key, const std::string& value) {
  const FactRecord record{static_cast<std::uint32_t>(key.size())};
  const RecordHeader lead{Tag::fact,
                          static_cast<std::uint32_t>(sizeof(record) + key.size() + value.size())};
  std::string bytes(reinterpret_cast<const char*>(&lead), sizeof(lead));
  bytes.append(reinterpret_cast<const char*>(&record), sizeof(record)).append(key).append(value);
  bytes.resize(padded(bytes.size()));
  return bytes;
}

std::vector<TraceFile> files_ending_with(const std::string& folder, std::string_view suffix) {
  constexpr std::string_view prefix = "rank-";
  constexpr std::string_view process = ".process-";
  std::vector<TraceFile> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    std::string name = entry.path().filename();
    const std::size_t stem = name.size() - std::min(name.size(), suffix.size());
    if (name.rfind(prefix, 0) != 0 || name.substr(stem) != suffix) continue;
    name.resize(stem);
    const char* name_end = name.data() + name.size();
    TraceFile file{entry.path(), 0, "", 1};
    const auto [end, error] = std::from_chars(name.data() + prefix.size(), name_end, file.rank);
    if (error != std::errc() || *end != '.') continue;
    const std::string rest = end + 1;
    file.run = rest.substr(0, rest.find(process));
    if (file.run != rest &&
        std::from_chars(end + 1 + file.run.size() + process.size(), name_end, file.process).ptr !=
            name_end) {
      continue;
    }
    if ((is_times_run(file.run) && file.run.find('.') == std::string::npos) ||
        file.run == values_run || file.run == again_run || file.run == check_run) {
      files.push_back(file);
    }
  }
  std::sort(files.begin(), files.end(), [](const TraceFile& a, const TraceFile& b) {
    return std::tie(a.rank, a.run, a.process) < std::tie(b.rank, b.run, b.process);
  });
  return files;
}

}  // namespace

std::string times_run(int number) { return concat(times_prefix, number); }

bool is_times_run(const std::string& run) { return run.rfind(times_prefix, 0) == 0; }

std::vector<TraceFile> trace_files(const std::string& folder) {
  return files_ending_with(folder, "");
}

std::vector<TraceFile> files_of_run(const std::string& folder, const std::string& run) {
  std::vector<TraceFile> files = trace_files(folder);
  const auto is_other = [&](const TraceFile& file) { return file.run != run; };
  files.erase(std::remove_if(files.begin(), files.end(), is_other), files.end());
  return files;
}

std::string failure_mark(const std::string& folder, std::uint32_t rank, const std::string& run) {
  return concat(folder, '/', file_name(rank, run), mark_suffix);
}

std::vector<TraceFile> failure_marks(const std::string& folder) {
  return files_ending_with(folder, mark_suffix);
}

void seal(const std::string& path, bool ended_by_itself,
          const std::map<std::string, std::string>& facts) {
  const auto give_up = [&](int error) {
    refuse("cannot write the trace in ", fs::path(path).parent_path().string(), ": ",
           std::strerror(error));
  };
  FileHeader header{};
  {
    const MappedFile file = MappedFile::open(path);
    if (file.bytes.size() < sizeof(header)) give_up(ENOSPC);
    RecordStream records(file.bytes, path);
    header = records.header();
    if (header.ending > 1) give_up(static_cast<int>(header.ending - 1));
    while (header.bytes == 0 && records.next()) {
    }
    header.bytes = std::max(header.bytes, records.end());
  }
  std::string added;
  for (const auto& [key, value] : facts) added += fact_bytes(key, value);
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(static_cast<std::streamoff>(header.bytes)) << added << std::flush;
  header.bytes += added.size();
  if (!ended_by_itself) header.ending = 0;
  file.seekp(0).write(reinterpret_cast<const char*>(&header), sizeof(header));
  file.close();
  if (!file) give_up(errno);
}

std::string library_path() {
  constexpr const char* name = "libparity_trace.so";
  const fs::path own = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (own / PARITY_LIBRARY_FROM_PROGRAM / name).lexically_normal();
  // A project that links the harness has the library's folder in its run path.
  const fs::path linked = folder_of_library(name);
  for (const fs::path& path : {own / name, installed, linked.empty() ? linked : linked / name}) {
    if (fs::exists(path)) return path;
  }
  throw BackendError(concat("the tracing library is neither beside this program nor at ",
                            installed.string(), "; it is installed with the parity program"));
}

}  // namespace parity::trace
