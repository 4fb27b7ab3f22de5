#include "programs/run/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "parity/error.hpp"
#include "programs/trace/folder.hpp"
#include "programs/trace/format.hpp"

namespace parity::cli {
namespace {

std::atomic<pid_t> running_program{0};

std::vector<std::string> environment_for(const Recording& recording) {
  const std::string library = trace::library_path();
  const std::map<std::string, std::string> ours = {
      {"CUDA_INJECTION64_PATH", library},
      {"KOKKOS_TOOLS_LIBS", library},
      {"KOKKOS_PROFILE_LIBRARY", library},  // before Kokkos 3.7
      {trace::folder_variable, std::filesystem::absolute(recording.folder)},
      {trace::run_variable, recording.run},
      {trace::thorough_variable, recording.thorough ? "1" : ""},
      {trace::dump_variable, recording.dumps}};
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (ours.count({*entry, std::strcspn(*entry, "=")}) == 0) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : ours) entries.push_back(concat(name, '=', value));
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(),
                 [](std::string& text) { return text.data(); });
  return pointers;
}

/// "[0x55d0c0de] main" from Kokkos, glibc and Open MPI; "#3 0x55d0c0de in main" from the others.
bool is_stack_frame(const std::string& line) {
  const std::size_t start = line.find_first_not_of(' ');
  return line.find("[0x") != std::string::npos ||
         (line.find(" 0x") != std::string::npos && line[start] == '#');
}

}  // namespace

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) refuse("cannot write in ", path, ": ", error.message());
}

Ending run_traced(const std::vector<std::string>& words, const Recording& recording,
                  const std::string& log) {
  std::vector<std::string> arguments = words;
  std::vector<std::string> environment = environment_for(recording);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (!log.empty()) {
    // A group of its own lets a signal reach what a shell has started.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  }
  pid_t program = 0;
  const int error = posix_spawnp(&program, words.front().c_str(), &files, &attributes,
                                 c_strings(arguments).data(), c_strings(environment).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw BackendError(concat("cannot run ", words.front(), ": ", std::strerror(error)));
  }
  running_program = log.empty() ? program : -program;
  int status = 0;
  while (waitpid(program, &status, 0) < 0 && errno == EINTR) {
  }
  running_program = 0;
  return WIFSIGNALED(status) ? Ending{0, WTERMSIG(status)} : Ending{WEXITSTATUS(status), 0};
}

void signal_program(int signal) {
  if (const pid_t program = running_program; program != 0) kill(program, signal);
}

std::string last_lines(const std::string& log) {
  constexpr std::streamoff bytes_read = 1 << 18;  // one frame of a Kokkos backtrace can take pages
  constexpr std::size_t most_bytes = 2000;
  constexpr std::size_t most_lines = 16;
  const std::string left_out = "(frames of a backtrace)";
  std::ifstream file(log, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - bytes_read, 0));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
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

}  // namespace parity::cli
