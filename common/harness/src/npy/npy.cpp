#include "parity/npy.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <xtensor/xnpy.hpp>

#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

// Far more than a plain array needs. The library's parser recurses on the header's length.
constexpr std::size_t longest_header = 4096;
constexpr char native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

struct Header {
  std::string type;  ///< byte order, kind and size, such as "<f8"
  bool fortran_order = false;
  Shape shape;
};

std::string type_code(Type type) { return concat(name_of(type)[0], size_of(type)); }

/// The type that holds a file's elements: booleans widen to u8, and half precision to f32.
Type array_type(const std::string& code) {
  if (code == "b1") return Type::u8;
  if (code == "f2") return Type::f32;
  for (int index = 0; index <= static_cast<int>(Type::f64); ++index) {
    if (code == type_code(static_cast<Type>(index))) return static_cast<Type>(index);
  }
  refuse("its type is ", code, ", but must be bool, an integer, or a float of at most 64 bits");
}

// The library's own reader takes the length's bytes as signed, and allocates what they claim.
std::string header_text(std::istream& file) {
  unsigned char major = 0;
  unsigned char minor = 0;
  try {
    xt::detail::read_magic(file, &major, &minor);
  } catch (const std::runtime_error&) {
    refuse("this is not a .npy file");
  }
  if (major < 1 || major > 3) refuse(".npy version ", int{major}, " is not supported");
  std::size_t length = 0;
  for (int byte = 0; byte < (major == 1 ? 2 : 4); ++byte) {
    length |= static_cast<std::size_t>(file.get() & 0xFF) << 8 * byte;
  }
  if (file && length > longest_header) refuse("its header claims to be ", length, " bytes long");
  std::string text(file ? length : 0, ' ');
  if (!file.read(text.data(), text.size())) refuse("the file ends inside its header");
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

Header read_header(std::istream& file) {
  const std::string text = header_text(file);
  // The library assumes a tuple here, and would read any word in it as zero.
  const std::string key = "'shape':(";
  const std::size_t at = text.find("'shape'");
  if (at == std::string::npos || text.compare(at, key.size(), key) != 0 ||
      text.find_first_not_of("0123456789,L", at + key.size()) != text.find(')', at)) {
    refuse("its header has no valid shape");
  }
  Header header;
  std::vector<std::size_t> shape;
  try {
    xt::detail::parse_header(text, header.type, &header.fortran_order, shape);
  } catch (const std::runtime_error& error) {
    refuse("its header does not describe a plain array of numbers (", error.what(), ")");
  }
  for (const std::size_t extent : shape) {
    if (extent > INT64_MAX) refuse("its header claims an extent past 2^63");
    header.shape.push_back(static_cast<std::int64_t>(extent));
  }
  return header;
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

Array row_major(const Array& column_major) {
  const Shape& shape = column_major.shape();
  Array array(column_major.type(), shape);
  const std::size_t size = size_of(array.type());
  for (std::int64_t to = 0; to < array.size(); ++to) {
    std::int64_t from = 0;
    std::int64_t rest = to;
    for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
      from = from * *extent + rest % *extent;
      rest /= *extent;
    }
    std::memcpy(array.bytes() + to * size, column_major.bytes() + from * size, size);
  }
  return array;
}

Array read_array(const std::string& path) {
  std::error_code error;
  const std::uintmax_t file_size = fs::file_size(path, error);
  if (error) refuse(error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(std::strerror(errno));

  const Header header = read_header(file);
  const std::string code = header.type.substr(1);
  const Type type = array_type(code);
  const Type stored = code == "f2" ? Type::u16 : type;
  const std::size_t size = size_of(stored);
  const std::uintmax_t held = file_size - static_cast<std::uintmax_t>(file.tellg());
  const auto count = static_cast<std::uintmax_t>(element_count(header.shape));
  if (held % size != 0 || held / size != count) {
    refuse("its header claims ", count, " elements of ", size, " bytes, but the file holds ", held,
           " bytes");
  }
  const bool reorder = header.fortran_order && header.shape.size() > 1;
  const int copies = reorder || stored != type ? 2 : 1;
  require_host_memory(static_cast<double>(count) * size_of(type) * copies, "the array");

  Array array(stored, header.shape);
  if (!file.read(reinterpret_cast<char*>(array.bytes()), array.size_bytes())) {
    refuse("the file could not be read to its end");
  }
  if (header.type[0] != native_order && header.type[0] != '|') {
    for (std::size_t at = 0; at < array.size_bytes(); at += size) {
      std::reverse(array.bytes() + at, array.bytes() + at + size);
    }
  }
  if (reorder) array = row_major(array);
  return stored == type ? array : widened_halves(array);
}

}  // namespace

Array read_npy(const std::string& path) {
  try {
    return read_array(path);
  } catch (const InputError& error) {
    refuse(path, ": ", error.what());
  }
}

Arrays read_npy_folder(const std::string& folder) {
  Arrays arrays;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    // macOS leaves a hidden "._x.npy" beside each file that it copies.
    if (path.extension() != ".npy" || path.filename().string()[0] == '.') continue;
    arrays[path.stem()] = read_npy(path);
  }
  if (error) refuse(folder, ": ", error.message());
  if (arrays.empty()) refuse(folder, ": the folder holds no .npy files");
  return arrays;
}

void write_npy(const std::string& path, const Array& array) {
  write_file(path, [&](std::ostream& file) {
    const char order = size_of(array.type()) == 1 ? '|' : native_order;
    xt::detail::write_header(file, order + type_code(array.type()), false, array.shape());
    file.write(reinterpret_cast<const char*>(array.bytes()), array.size_bytes());
  });
}

}  // namespace parity
