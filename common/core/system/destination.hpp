// Where a path leads, and names beside it that nobody else has.
#pragma once

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>

namespace parity {

struct Destination {
  /// Absolute and past every link, even one whose target does not exist yet.
  std::filesystem::path file;
  /// Set if the path names one of this process's open files, as /dev/stdout does.
  std::optional<int> descriptor;
};
/// Throws InputError if the path cannot be followed.
Destination destination_of(const std::string& path);

/// A hidden name in `folder` for a file or a folder that is not finished. Whatever has that name
/// is removed with this object, and Ctrl-C waits until then.
class PartialName {
 public:
  explicit PartialName(const std::filesystem::path& folder);
  ~PartialName();
  PartialName(const PartialName&) = delete;
  PartialName& operator=(const PartialName&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  sigset_t signals_{};
};

}  // namespace parity
