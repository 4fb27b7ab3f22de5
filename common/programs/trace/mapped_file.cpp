#include "programs/trace/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "parity/error.hpp"

namespace parity::trace {

MappedFile MappedFile::open(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) refuse("cannot read ", path, ": ", error.message());
  if (size == 0) return {};
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* data = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  if (file >= 0) close(file);
  if (data == MAP_FAILED) refuse("cannot read ", path, ": ", std::strerror(cause));
  return {std::shared_ptr<void>(data, [size](void* mapping) { munmap(mapping, size); }),
          {static_cast<const char*>(data), size}};
}

MappedFile MappedFile::of(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {owner, *owner};
}

}  // namespace parity::trace
