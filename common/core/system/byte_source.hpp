// The bytes of a file or of a ZIP archive's member, unpacked as they are read.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace parity {

/// Its errors are InputErrors that give the cause; the caller adds the name.
struct ByteSource {
  /// Gives how many bytes were stored, which is less than `size` only at the end.
  std::function<std::size_t(void* buffer, std::size_t size)> read;
  /// No more than this can come, so that a header's claim can be doubted before it is allocated.
  double most_bytes = 0;
};

/// A file, plain or gzipped.
ByteSource open_bytes(const std::string& path);

struct ZipMember {
  std::string name;
  std::function<ByteSource()> open;
};
std::vector<ZipMember> zip_members(const std::string& path);

}  // namespace parity
