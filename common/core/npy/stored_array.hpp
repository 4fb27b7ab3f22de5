// NumPy's files, with what an Array alone does not say of them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "parity/array.hpp"
#include "parity/error.hpp"

namespace parity {

struct StoredArray {
  Array array;
  /// The file's own bits, as u16, if `array` was widened from half precision.
  std::optional<Array> half_bits;
};

/// A sound file whose elements are not plain numbers, such as strings.
struct NotNumbers : InputError {
  using InputError::InputError;
};

/// Arrays by name, each read only when it is called for.
using ArrayReaders = std::map<std::string, std::function<StoredArray()>>;

StoredArray read_stored_npy(const std::string& path);
ArrayReaders npz_readers(const std::string& path);

/// NAME, for a path that ends in NAME.npy or NAME.npy.gz.
std::optional<std::string> npy_name(const std::string& path);
bool is_npz(const std::string& path);

}  // namespace parity
