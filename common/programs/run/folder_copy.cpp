#include "programs/run/folder_copy.hpp"

#include <vector>

#include <set>

namespace parity::programs {
namespace {

namespace fs = std::filesystem;

/// The folders that hold new files, and all above them. The nearest are searched first.
std::set<fs::path> folders_in_use(const fs::path& working, const fs::path& left_out,
                                  fs::file_time_type since) {
  constexpr int most_entries = 20000;
  std::set<fs::path> used;
  const auto use = [&](fs::path folder) {
    while (used.insert(folder).second) folder = folder.parent_path();
  };
  use(working);
  std::vector<fs::path> folders = {working};
  std::error_code ignored;
  int entries = 0;
  for (std::size_t next = 0; next < folders.size() && entries < most_entries; ++next) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folders[next], ignored)) {
      ++entries;
      if (entry.is_symlink(ignored) || entry.path() == left_out) continue;
      if (entry.is_directory(ignored)) folders.push_back(entry.path());
      if (entry.last_write_time(ignored) >= since)
        use(entry.is_directory(ignored) ? entry.path() : folders[next]);
    }
  }
  return used;
}

}  // namespace

// The folders above have stand-ins too, for paths that begin with "..".
std::string stand_in_for_working_folder(const std::string& root, fs::file_time_type since,
                                        const std::string& left_out) {
  constexpr std::uintmax_t most_copied = 64 << 20;
  const fs::path working = fs::current_path();
  const std::set<fs::path> used = folders_in_use(working, left_out, since);
  std::error_code ignored;
  for (const fs::path& folder : used) {
    const fs::path copy = root / folder.relative_path();
    const bool is_inside = folder.native().size() >= working.native().size();
    fs::create_directories(copy);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (used.count(entry.path()) > 0) continue;
      if (!is_inside || !entry.is_regular_file(ignored) || entry.last_write_time(ignored) < since) {
        fs::create_symlink(entry.path(), copy / entry.path().filename(), ignored);
      } else if (entry.file_size(ignored) <= most_copied) {
        fs::copy_file(entry.path(), copy / entry.path().filename(), ignored);
      }
    }
  }
  return root / working.relative_path();
}

}  // namespace parity::programs
