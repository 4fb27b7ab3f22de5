#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace parity::trace {

/// A file's bytes, which are read only as they are used. Copies share them.
struct MappedFile {
  /// Throws InputError if it cannot be read.
  static MappedFile open(const std::string& path);
  static MappedFile of(std::string bytes);

  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

}  // namespace parity::trace
