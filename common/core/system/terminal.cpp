#include "core/system/terminal.hpp"

#include <utf8.h>

#include <algorithm>
#include <iostream>
#include <string_view>

namespace parity {
namespace {

/// The length in bytes of the unprintable character that `text` starts with, or 0.
std::size_t unprintable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if ((first < 0x20 && first != '\n' && first != '\t') || first == 0x7f) return 1;
  if (first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0) return 2;
  const std::string_view three = text.substr(0, 3);
  return three == "\xef\xbf\xbe" || three == "\xef\xbf\xbf" ? 3 : 0;
}

}  // namespace

std::string printable(const std::string& text) {
  const std::string valid = utf8::replace_invalid(text);
  std::string shown;
  for (std::size_t i = 0; i < valid.size();) {
    const std::size_t length = unprintable_length(std::string_view(valid).substr(i));
    shown += length == 0 ? valid[i] : '?';
    i += std::max<std::size_t>(length, 1);
  }
  return shown;
}

std::string one_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return text;
}

std::string shortened(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  const std::size_t half = (most - 3) / 2;
  return text.substr(0, half) + "..." + text.substr(text.size() - half);
}

std::size_t width_of(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

Exit complain(const std::string& message, Exit exit) {
  std::cerr << "parity: " << printable(message) << '\n';
  return exit;
}

}  // namespace parity
