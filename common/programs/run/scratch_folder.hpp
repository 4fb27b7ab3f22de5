#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "parity/error.hpp"

namespace parity::programs {

/// A new folder that goes, with all in it, when this does.
class ScratchFolder {
 public:
  /// Its path begins with `start`. Throws InputError, which ends with `advice`.
  explicit ScratchFolder(const std::string& start, const char* advice = "")
      : path_(start + "-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      refuse("cannot make ", path_, ": ", std::strerror(errno), advice);
    }
    path_ = std::filesystem::absolute(path_);
  }
  ~ScratchFolder() { remove(); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  static ScratchFolder temporary() {
    const char* parent = std::getenv("TMPDIR");
    return ScratchFolder(concat(parent != nullptr && *parent != '\0' ? parent : "/tmp", "/parity"),
                         "; set TMPDIR");
  }

  const std::string& path() const { return path_; }
  void remove() const {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::string path_;
};

}  // namespace parity::programs
