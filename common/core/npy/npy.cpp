#include "parity/npy.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ostream>

#include "core/model/transpose.hpp"
#include "core/npy/header.hpp"
#include "core/npy/stored_array.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

constexpr char native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

std::string type_code(Type type) { return concat(name_of(type)[0], size_of(type)); }

/// The type whose bytes a file's elements are: booleans are u8, and half precision is u16.
Type stored_type(const std::string& code) {
  if (code == "b1") return Type::u8;
  if (code == "f2") return Type::u16;
  for (int index = 0; index <= static_cast<int>(Type::f64); ++index) {
    if (code == type_code(static_cast<Type>(index))) return static_cast<Type>(index);
  }
  throw NotNumbers(concat("its type is ", code.empty() ? "structured" : code.substr(0, 20),
                          ", but it must be a plain array of numbers: bool, an integer, or a float"
                          " of at most 64 bits"));
}

Array widened_halves(const Array& halves) {
  Array floats = Array::of<float>(halves.shape());
  const auto* bits = halves.data<std::uint16_t>();
  std::transform(bits, bits + halves.size(), floats.data<float>(), [](std::uint16_t half) {
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction),
                            exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return half >> 15 != 0 ? -size : size;
  });
  return floats;
}

std::size_t bytes_left(const ByteSource& source) {
  char buffer[1 << 14];
  std::size_t total = 0;
  while (const std::size_t count = source.read(buffer, sizeof(buffer))) total += count;
  return total;
}

StoredArray read_array(const ByteSource& source) {
  const NpyHeader header = read_npy_header(source);
  const bool has_order = header.type.find_first_of("<>|=") == 0;
  const std::string code = header.type.substr(has_order ? 1 : 0);
  const Type type = stored_type(code);
  const std::size_t size = size_of(type);
  const std::int64_t count = element_count(header.shape);
  const bool reorder = header.fortran_order && header.shape.size() > 1;
  const bool half = code == "f2";

  Array array;
  std::size_t held = 0;
  if (const auto claimed = static_cast<double>(count * size); claimed <= source.most_bytes) {
    require_host_memory(claimed * (half ? 3 : reorder ? 2 : 1), "the array");
    array = Array(type, reorder ? Shape(header.shape.rbegin(), header.shape.rend()) : header.shape);
    held = source.read(array.bytes(), array.size_bytes());
  }
  held += bytes_left(source);
  if (held != count * size || array.size() != count) {
    refuse("its header claims ", count, " elements of ", size, " bytes, but the file holds ", held,
           " bytes");
  }
  if (header.type[0] == (native_order == '<' ? '>' : '<')) {
    for (std::size_t at = 0; at < array.size_bytes(); at += size) {
      std::reverse(array.bytes() + at, array.bytes() + at + size);
    }
  }
  if (reorder) array = transposed(array);
  return half ? StoredArray{widened_halves(array), array} : StoredArray{array, std::nullopt};
}

/// Puts `place` before the message of whatever `read` refuses.
template <class Read>
auto naming(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const NotNumbers& error) {
    throw NotNumbers(concat(place, ": ", error.what()));
  } catch (const InputError& error) {
    refuse(place, ": ", error.what());
  }
}

}  // namespace

std::optional<std::string> npy_name(const std::string& path) {
  fs::path name = fs::path(path).filename();
  if (name.extension() == ".gz") name = name.stem();
  if (name.extension() != ".npy") return std::nullopt;
  return name.stem();
}

bool is_npz(const std::string& path) { return fs::path(path).extension() == ".npz"; }

StoredArray read_stored_npy(const std::string& path) {
  return naming(path, [&] { return read_array(open_bytes(path)); });
}

ArrayReaders npz_readers(const std::string& path) {
  ArrayReaders readers;
  for (const ZipMember& member : naming(path, [&] { return zip_members(path); })) {
    if (member.name.empty() || member.name.back() == '/') continue;
    const std::string place = concat(path, ": ", member.name);
    const auto read = [place, open = member.open] {
      return naming(place, [&] { return read_array(open()); });
    };
    fs::path name = member.name;
    if (name.extension() == ".npy") name.replace_extension();
    if (!readers.emplace(name, read).second) refuse(place, " is there twice");
  }
  return readers;
}

Array read_npy(const std::string& path) { return read_stored_npy(path).array; }

Arrays read_npz(const std::string& path) {
  Arrays arrays;
  for (const auto& [name, read] : npz_readers(path)) arrays[name] = read().array;
  if (arrays.empty()) refuse(path, ": the archive holds no arrays");
  return arrays;
}

Arrays read_npy_folder(const std::string& folder) {
  Arrays arrays;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::optional<std::string> name = npy_name(entry->path());
    // macOS leaves a hidden "._x.npy" beside each file that it copies.
    if (!name || name->front() == '.') continue;
    if (!arrays.emplace(*name, read_npy(entry->path())).second) {
      refuse(folder, ": it holds both ", *name, ".npy and ", *name, ".npy.gz");
    }
  }
  if (error) refuse(folder, ": ", error.message());
  if (arrays.empty()) refuse(folder, ": the folder holds no .npy files");
  return arrays;
}

void write_npy(const std::string& path, const Array& array) {
  write_file(path, [&](std::ostream& file) {
    const char order = size_of(array.type()) == 1 ? '|' : native_order;
    file << npy_header_bytes({order + type_code(array.type()), false, array.shape()});
    file.write(reinterpret_cast<const char*>(array.bytes()), array.size_bytes());
  });
}

}  // namespace parity
