#include "core/system/byte_source.hpp"

#include <minizip/unzip.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <memory>

#include "parity/error.hpp"

namespace parity {
namespace {

constexpr double best_deflate_ratio = 1032;
// Both libraries count the bytes of one call in an int.
constexpr std::size_t longest_read = std::size_t{1} << 30;

void require_readable(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) refuse(error.message());
  if (is_directory(status)) refuse("it is a folder");
  if (is_character_file(status)) refuse("it is a device");
}

/// Infinite for a pipe.
double size_on_disk(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? INFINITY : static_cast<double>(size);
}

template <class ReadSome>
auto read_fully(const ReadSome& read_some) {
  return [read_some](void* buffer, std::size_t size) {
    std::size_t done = 0;
    for (std::size_t step = 1; step > 0 && done < size; done += step) {
      step = read_some(static_cast<char*>(buffer) + done, std::min(size - done, longest_read));
    }
    return done;
  };
}

std::shared_ptr<void> open_zip(const std::string& path) {
  unzFile zip = unzOpen64(path.c_str());
  if (zip == nullptr) refuse("this is not a whole ZIP archive, as a .npz file must be");
  return {zip, unzClose};
}

ByteSource open_member(const std::string& path, const unz64_file_pos& position, double size) {
  const std::shared_ptr<void> zip = open_zip(path);
  if (unzGoToFilePos64(zip.get(), &position) != UNZ_OK || unzOpenCurrentFile(zip.get()) != UNZ_OK) {
    refuse("it is damaged, or packed by a method other than deflate");
  }
  const auto read_some = [zip, ended = std::make_shared<bool>()](void* buffer, std::size_t most) {
    if (*ended) return 0;
    const int count = unzReadCurrentFile(zip.get(), buffer, most);
    *ended = count == 0;
    // Closing compares the checksum.
    if (count < 0 || (*ended && unzCloseCurrentFile(zip.get()) != UNZ_OK)) {
      refuse("its data are damaged");
    }
    return count;
  };
  return {read_fully(read_some), std::min(size, best_deflate_ratio * size_on_disk(path))};
}

}  // namespace

ByteSource open_bytes(const std::string& path) {
  require_readable(path);
  gzFile opened = gzopen(path.c_str(), "rb");
  if (opened == nullptr) refuse(std::strerror(errno));
  const std::shared_ptr<gzFile_s> file(opened, gzclose);
  const auto read_some = [file](void* buffer, std::size_t most) {
    const int count = gzread(file.get(), buffer, most);
    int error = Z_OK;
    gzerror(file.get(), &error);
    if (error == Z_ERRNO) refuse(std::strerror(errno));
    if (error != Z_OK) refuse("its gzip data are damaged or cut short");
    return count;
  };
  return {read_fully(read_some),
          size_on_disk(path) * (gzdirect(opened) != 0 ? 1 : best_deflate_ratio)};
}

std::vector<ZipMember> zip_members(const std::string& path) {
  require_readable(path);
  const std::shared_ptr<void> zip = open_zip(path);
  unz_global_info64 archive{};
  unzGetGlobalInfo64(zip.get(), &archive);
  std::vector<ZipMember> members;
  std::string name(UINT16_MAX, '\0');
  for (std::uint64_t index = 0; index < archive.number_entry; ++index) {
    unz_file_info64 info{};
    unz64_file_pos position{};
    if ((index > 0 && unzGoToNextFile(zip.get()) != UNZ_OK) ||
        unzGetCurrentFileInfo64(zip.get(), &info, name.data(), name.size(), nullptr, 0, nullptr,
                                0) != UNZ_OK ||
        unzGetFilePos64(zip.get(), &position) != UNZ_OK) {
      refuse("its list of members is damaged");
    }
    const auto size = static_cast<double>(info.uncompressed_size);
    members.push_back({name.substr(0, info.size_filename),
                       [path, position, size] { return open_member(path, position, size); }});
  }
  return members;
}

}  // namespace parity
