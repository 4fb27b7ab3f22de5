#include "programs/run/recording.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <numeric>
#include <utility>

#include "parity/error.hpp"
#include "parity/system.hpp"
#include "programs/trace/channel.hpp"
#include "programs/trace/folder.hpp"

namespace parity::programs {
namespace {

/// "[0x55d0c0de] main" from Kokkos, glibc and Open MPI; "#3 0x55d0c0de in main" from the others.
bool is_stack_frame(const std::string& line) {
  const std::size_t start = line.find_first_not_of(' ');
  return line.find("[0x") != std::string::npos ||
         (line.find(" 0x") != std::string::npos && line[start] == '#');
}

/// Each of these bytes makes floats and doubles that are large, finite and positive. So they stand
/// out in a sum or a maximum, and the zeros of a second run stand out in a product or a minimum.
int fill_for(const std::string& folder) {
  constexpr int first = 0x43;
  constexpr int choices = 11;
  const auto add = [](int sum, char letter) { return sum + (letter == '/' ? 0 : letter & 0x7f); };
  return first + std::accumulate(folder.begin(), folder.end(), 0, add) % choices;
}

std::string whole_output(const Ending& ending) {
  const std::string& first = ending.output[0];
  return concat(first, first.empty() || first.back() == '\n' ? "" : "\n", ending.output[1]);
}

}  // namespace

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) refuse("cannot write in ", path, ": ", error.message());
}

std::map<std::string, std::string> variables_for(const Recording& recording,
                                                 const std::string& side_folder) {
  const std::string library = trace::library_path();
  std::string cuts;
  for (const auto& [bytes, offsets] : recording.cuts) {
    cuts += concat(bytes);
    for (const std::uint64_t offset : offsets) cuts += concat(' ', offset);
    cuts += ';';
  }
  return {
      {trace::cuts_variable, cuts},
      {trace::loop_variable, recording.loops},
      {"CUDA_INJECTION64_PATH", library},
      {"KOKKOS_TOOLS_LIBS", library},
      {"KOKKOS_PROFILE_LIBRARY", library},  // before Kokkos 3.7
      {trace::folder_variable, std::filesystem::absolute(recording.folder)},
      {trace::run_variable, recording.run},
      {trace::fill_variable, concat(recording.run == trace::again_run ? 0 : fill_for(side_folder))},
      {trace::keep_variable, concat(recording.keep_mib * (1 << 20))},
      {trace::thorough_variable, recording.thorough ? "1" : ""},
      {trace::idle_variable, recording.idle_processes},
      {trace::lockstep_variable, recording.socket}};
}

bool seal_run(const Recording& recording, const Ending& ending) {
  std::map<std::string, std::string> facts = {{"output", whole_output(ending)}};
  if (ending.output_is_cut) facts = {{"output cut", ""}};
  if (ending.by_itself()) facts["exit"] = concat(ending.code);
  const std::vector<trace::TraceFile> files = trace::files_of_run(recording.folder, recording.run);
  for (const trace::TraceFile& file : files) {
    trace::seal(file.path, ending.by_itself(), std::exchange(facts, {}));
  }
  return !files.empty();
}

void write_empty_trace(const Recording& recording, std::uint32_t rank, std::uint32_t ranks) {
  const trace::FileHeader header{trace::magic, trace::format_version, 1, sizeof(header), rank,
                                 ranks};
  write_file(concat(recording.folder, '/', trace::file_name(rank, recording.run)),
             std::string(reinterpret_cast<const char*>(&header), sizeof(header)));
}

std::string last_lines(const Ending& ending) {
  constexpr std::size_t bytes_read = 1 << 18;  // one frame of a Kokkos backtrace can take pages
  constexpr std::size_t most_bytes = 2000;
  constexpr std::size_t most_lines = 16;
  const std::string left_out = "(frames of a backtrace)";
  const std::string output = whole_output(ending);
  std::istringstream end(output.substr(output.size() - std::min(output.size(), bytes_read)));
  std::vector<std::string> lines;
  for (std::string line; std::getline(end, line);) {
    if (!is_stack_frame(line)) {
      lines.push_back(line);
    } else if (lines.empty() || lines.back() != left_out) {
      lines.push_back(left_out);
    }
  }
  if (lines.size() > most_lines) lines.erase(lines.begin(), lines.end() - most_lines);
  const std::string text = join(lines, "\n");
  return text.substr(text.size() - std::min(text.size(), most_bytes));
}

}  // namespace parity::programs
