#pragma once

#include <string>

#include "parity/array.hpp"

namespace parity {

/// Reads a NumPy file of either order and byte order, plain or gzipped, into a row-major array.
/// Throws InputError, naming the file and the cause.
Array read_npy(const std::string& path);
/// Every array of a .npz file, by name.
Arrays read_npz(const std::string& path);
/// Every NAME.npy and NAME.npy.gz directly inside a folder, by NAME.
Arrays read_npy_folder(const std::string& folder);
/// Writes the file whole or not at all.
void write_npy(const std::string& path, const Array& array);

}  // namespace parity
