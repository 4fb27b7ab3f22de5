#include "programs/run/named_files.hpp"

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "core/model/add_once.hpp"

namespace parity::programs {

std::vector<std::string> paths_in(const std::string& command) {
  std::vector<std::string> paths;
  for (const char* separators : {" \t\n;&|<>()'\"", " \t\n;&|<>()'\"=", "'\""}) {
    for (std::size_t start = 0; start < command.size();) {
      const std::size_t end = std::min(command.find_first_of(separators, start), command.size());
      if (end > start) add_once(paths, command.substr(start, end - start));
      start = end + 1;
    }
  }
  return paths;
}

std::vector<std::string> files_named_in(const Both<std::string>& commands) {
  namespace fs = std::filesystem;
  std::error_code absent;
  std::vector<std::string> files;
  const auto add_if_file = [&](const fs::path& path) {
    if (fs::is_regular_file(path, absent)) add_once(files, path.string());
  };
  add_if_file(fs::read_symlink("/proc/self/fd/0", absent));
  const char* search_path = std::getenv("PATH");
  for (const std::string& command : commands) {
    for (const std::string& path : paths_in(command)) {
      add_if_file(path);
      std::istringstream folders(search_path != nullptr ? search_path : "");
      for (std::string folder; std::getline(folders, folder, ':');)
        add_if_file(fs::path(folder) / path);
    }
  }
  return files;
}

}  // namespace parity::programs
