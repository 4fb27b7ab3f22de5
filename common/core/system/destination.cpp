#include "core/system/destination.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <random>
#include <tuple>

#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

/// A file's device and inode, which hard links share; or its path, if it does not exist yet.
using Identity = std::tuple<dev_t, ino_t, fs::path>;

/// Nothing for a terminal or /dev/null, which hold nothing that could be lost.
std::optional<Identity> identity_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return Identity{0, 0, destination_of(path).file / ""};
  if (S_ISCHR(status.st_mode)) return std::nullopt;
  return Identity{status.st_dev, status.st_ino, ""};
}

}  // namespace

Destination destination_of(const std::string& path) {
  constexpr int most_links = 40;
  const fs::path descriptors = concat("/proc/", getpid(), "/fd");
  std::error_code error;
  fs::path file = fs::absolute(path, error);
  for (int links = 0; !error && links <= most_links; ++links) {
    const fs::path folder = fs::weakly_canonical(file.parent_path(), error);
    file = (folder / file.filename()).lexically_normal();
    std::error_code missing;
    if (!error && !fs::is_symlink(file, missing)) {
      return {file, std::nullopt};
    }
    if (folder == descriptors) return {file, std::stoi(file.filename())};
    if (!error) file = folder / fs::read_symlink(file, error);
  }
  refuse("cannot write ", path, ": ", std::strerror(error ? error.value() : ELOOP));
}

// A process's number is not enough: nodes and containers that share a folder repeat them.
PartialName::PartialName(const fs::path& folder) {
  std::random_device random;
  path_ = folder / concat(".partial-", std::hex, random(), '-', random(), '-', random());
  sigset_t interrupts;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &interrupts, &signals_);
}

PartialName::~PartialName() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
}

void require_distinct_files(const std::vector<std::string>& inputs,
                            const std::vector<std::string>& outputs) {
  std::map<std::optional<Identity>, std::string> taken;
  const auto add_input = [&](const std::string& path) {
    std::error_code missing;
    if (fs::exists(path, missing)) taken.emplace(identity_of(path), "the input " + path);
  };
  for (const std::string& input : inputs) {
    add_input(input);
    std::error_code error;
    for (fs::recursive_directory_iterator entry(input, error), end; entry != end;
         entry.increment(error)) {
      add_input(entry->path());
    }
  }
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    const std::string path = output == "-" ? "/dev/stdout" : output;
    const std::optional<Identity> identity = identity_of(path);
    if (!identity) continue;
    const auto [other, is_new] = taken.emplace(identity, "the output " + output);
    if (!is_new) refuse("the output ", output, " is the same file as ", other->second);
    // Replacing the file behind `>> log` would lose the log.
    std::error_code missing;
    for (const char* stream : {"/dev/stdout", "/dev/stderr"}) {
      if (fs::is_regular_file(stream, missing) && identity == identity_of(stream) &&
          !destination_of(path).descriptor) {
        refuse("the output ", output, " is the same file as ", stream, "; name ", stream,
               " to add to it");
      }
    }
  }
}

}  // namespace parity
