#include "core/npy/header.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "parity/error.hpp"

namespace parity {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
// What version 1 allows, and far more than a plain array needs.
constexpr std::size_t longest_header = 65535;

/// The dictionary, without spaces and with one kind of quote.
std::string header_text(const ByteSource& source) {
  const auto next = [&](std::size_t size) {
    std::string bytes(size, '\0');
    if (source.read(bytes.data(), size) < size) refuse("the file ends inside its header");
    return bytes;
  };
  std::string start(npy_magic.size(), '\0');
  source.read(start.data(), start.size());
  if (start != npy_magic) refuse("this is not a .npy file");
  const int major = static_cast<unsigned char>(next(2)[0]);
  if (major < 1 || major > 3) refuse(".npy version ", major, " is not supported");
  std::size_t length = 0;
  for (int byte = 0; byte < (major == 1 ? 2 : 4); ++byte) {
    length |= std::size_t{static_cast<unsigned char>(next(1)[0])} << 8 * byte;
  }
  if (length > longest_header) refuse("its header claims to be ", length, " bytes long");
  std::string text = next(length);
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  std::replace(text.begin(), text.end(), '"', '\'');
  return text;
}

/// What lies between `opening` and the next of `closings`. Nothing if either is missing.
std::optional<std::string_view> between(std::string_view text, std::string_view opening,
                                        std::string_view closings) {
  const std::size_t at = text.find(opening);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + opening.size());
  const std::size_t end = text.find_first_of(closings);
  if (end == std::string_view::npos) return std::nullopt;
  return text.substr(0, end);
}

Shape shape_in(std::string_view text) {
  const auto tuple = between(text, "'shape':(", ")");
  if (!tuple) refuse("its header has no valid shape");
  Shape shape;
  for (const char *at = tuple->data(), *end = at + tuple->size(); at != end;) {
    const auto [stop, error] = std::from_chars(at, end, shape.emplace_back());
    if (error == std::errc::result_out_of_range) refuse("its header claims an extent past 2^63");
    at = stop + (stop != end && *stop == 'L' ? 1 : 0);  // Python 2's long integers
    if (error != std::errc() || shape.back() < 0 || (at != end && *at != ',')) {
      refuse("its header has no valid shape");
    }
    if (at != end) ++at;
  }
  return shape;
}

}  // namespace

NpyHeader read_npy_header(const ByteSource& source) {
  const std::string text = header_text(source);
  const Shape shape = shape_in(text);
  const auto type = between(text, "'descr':'", "'");
  const auto order = between(text, "'fortran_order':", ",}");
  if (!type && !between(text, "'descr':[", "]")) refuse("its header has no valid descr");
  if (order != "True" && order != "False") refuse("its header has no valid fortran_order");
  return {std::string(type.value_or("")), order == "True", shape};
}

std::string npy_header_bytes(const NpyHeader& header) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t before_text = npy_magic.size() + 4;
  std::string text = concat(
      "{'descr': '", header.type, "', 'fortran_order': ", header.fortran_order ? "True" : "False",
      ", 'shape': (", join(header.shape), header.shape.size() == 1 ? "," : "", "), }");
  text.append(alignment - 1 - (before_text + text.size()) % alignment, ' ') += '\n';
  return concat(npy_magic, '\1', '\0', static_cast<char>(text.size() % 256),
                static_cast<char>(text.size() / 256), text);
}

}  // namespace parity
