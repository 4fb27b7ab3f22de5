// The start of a .npy file: a magic string, a version, and a Python dictionary.
#pragma once

#include <string>

#include "core/system/byte_source.hpp"
#include "parity/array.hpp"

namespace parity {

struct NpyHeader {
  std::string type;  ///< byte order, kind and size, such as "<f8"; empty for a structured array
  bool fortran_order = false;
  Shape shape;
};

/// Leaves `source` at the first element.
NpyHeader read_npy_header(const ByteSource& source);
/// As NumPy lays it out.
std::string npy_header_bytes(const NpyHeader& header);

}  // namespace parity
