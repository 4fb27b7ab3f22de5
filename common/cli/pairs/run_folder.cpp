#include "cli/pairs/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "core/npy/stored_array.hpp"
#include "core/system/destination.hpp"
#include "pairs/measure/saved_problem.hpp"
#include "parity/npy.hpp"
#include "parity/system.hpp"

namespace parity::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* written_list = ".parity-run";

using FileNames = std::set<std::string>;  ///< relative to the folder

/// A line of the list. It holds a checksum, so a file that someone changed is no longer a run's.
std::string list_entry(const fs::path& folder, const std::string& name) {
  std::ifstream file(folder / name, std::ios::binary);
  std::vector<char> block(1 << 16);
  uLong checksum = 0;
  std::streamsize size = 0;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    checksum = crc32(checksum, reinterpret_cast<const Bytef*>(block.data()), file.gcount());
    size += file.gcount();
  }
  return concat(size, '-', std::hex, checksum, ' ', name);
}

/// The files directly in the folder or in inputs/.
FileNames files_present(const fs::path& folder) {
  FileNames names;
  for (const fs::path place : {"", "inputs"}) {
    std::error_code error;
    for (fs::directory_iterator entry(folder / place, error), end; entry != end;
         entry.increment(error)) {
      names.insert(place / entry->path().filename());
    }
  }
  return names;
}

/// The list's entries that are still true, by the files' names.
std::map<std::string, std::string> earlier_run(const fs::path& folder) {
  const FileNames present = files_present(folder);
  std::map<std::string, std::string> entries;
  std::ifstream list(folder / written_list);
  for (std::string entry; std::getline(list, entry);) {
    const std::string name = entry.substr(entry.find(' ') + 1);
    if (present.count(name) != 0 && entry == list_entry(folder, name)) entries[name] = entry;
  }
  return entries;
}

FileNames files_of(const Problem& problem) {
  FileNames names{concat("inputs/", saved_parameters_file)};
  for (const auto& [name, array] : problem.inputs) names.insert("inputs/" + name + ".npy");
  for (const auto& [name, output] : problem.outputs) names.insert(name + ".npy");
  for (const std::string& name : names) {
    const fs::path place = fs::path(name).parent_path();
    if (!place.empty() && place != "inputs") refuse("no file can be named ", name);
  }
  return names;
}

void require_replaceable(const fs::path& folder, const FileNames& names,
                         const std::map<std::string, std::string>& earlier) {
  for (const std::string& name : files_present(folder)) {
    if (names.count(name) == 0 || earlier.count(name) != 0) continue;
    refuse((folder / name).string(), " would be replaced, but it is not known to be as a run left",
           " it; remove it, or choose another folder");
  }
}

/// Makes runs into one folder take turns, where the file system has locks.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

void replace_run(const fs::path& folder, const fs::path& staging, const FileNames& names) {
  const FolderLock lock(folder);
  const auto earlier = earlier_run(folder);
  require_replaceable(folder, names, earlier);
  std::string list;
  for (const std::string& name : names) list += list_entry(staging, name) + '\n';
  std::string both_lists = list;
  for (const auto& [name, entry] : earlier) both_lists += entry + '\n';

  // In this order, a run that is killed here leaves no mixture, and no file that is not listed.
  fs::create_directories(folder / "inputs");
  write_file(folder / written_list, both_lists);
  for (const auto& [name, entry] : earlier) fs::remove(folder / name);
  for (const std::string& name : names) fs::rename(staging / name, folder / name);
  write_file(folder / written_list, list);
}

}  // namespace

std::vector<std::string> run_folder_files(const std::string& folder, const Problem& problem) {
  std::error_code missing;
  fs::path nearest = fs::absolute(folder) / "inputs";
  while (!fs::exists(nearest, missing) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  if (!fs::is_directory(nearest, missing) || access(nearest.c_str(), W_OK) != 0) {
    refuse("cannot make the folder ", folder, ": ", nearest.string(), " is not a writable folder");
  }
  const FolderLock lock(folder);
  const auto earlier = earlier_run(folder);
  FileNames names = files_of(problem);
  require_replaceable(folder, names, earlier);
  for (const auto& [name, entry] : earlier) names.insert(name);
  names.insert(written_list);
  std::vector<std::string> paths{folder};
  for (const std::string& name : names) paths.push_back(fs::path(folder) / name);
  return paths;
}

std::string write_run_folder(const std::string& folder, const Scenario& scenario,
                             const Problem& problem, const Arrays& outputs) {
  const FileNames names = files_of(problem);
  try {
    // Everything is written aside first, so that a full disk leaves the earlier run whole.
    const PartialName staging(folder);
    const fs::path inputs = staging.path() / "inputs";
    fs::create_directories(inputs);
    write_file(inputs / saved_parameters_file, saved_parameters(scenario, problem));
    for (const auto& [name, array] : problem.inputs) write_npy(inputs / (name + ".npy"), array);
    for (const auto& [name, array] : outputs) write_npy(staging.path() / (name + ".npy"), array);
    replace_run(folder, staging.path(), names);
  } catch (const fs::filesystem_error& error) {
    refuse("cannot write the folder ", folder, ": ", error.code().message());
  }
  std::vector<std::string> others;
  for (const std::string& name : files_present(folder)) {
    if (names.count(name) == 0 && (npy_name(name) || is_npz(name))) others.push_back(name);
  }
  return others.empty() ? ""
                        : concat(folder, " also holds ", join(others), ", not from this run\n");
}

}  // namespace parity::cli
