// Writes the packed files that the tests read.
#pragma once

#include <minizip/zip.h>
#include <zlib.h>

#include <map>
#include <string>

namespace parity::testing {

inline std::string write_gzip(const std::string& path, const std::string& bytes) {
  gzFile file = gzopen(path.c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return path;
}

/// With ZIP64 fields, as NumPy writes. `method` is Z_DEFLATED, or 0 to store.
inline std::string write_zip(const std::string& path,
                             const std::map<std::string, std::string>& members,
                             int method = Z_DEFLATED) {
  zipFile zip = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  for (const auto& [name, bytes] : members) {
    zipOpenNewFileInZip64(zip, name.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, method,
                          Z_DEFAULT_COMPRESSION, 1);
    zipWriteInFileInZip(zip, bytes.data(), bytes.size());
    zipCloseFileInZip(zip);
  }
  zipClose(zip, nullptr);
  return path;
}

}  // namespace parity::testing
