#include "report/text/words.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string_view>

namespace parity::report {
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

std::string fixed(double value, int decimals) { return fmt::format("{:.{}f}", value, decimals); }

std::string significant(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return exact(value);
  const int leading = static_cast<int>(std::floor(std::log10(std::abs(value)))) + 1;
  return fixed(value, std::clamp(digits - leading, 0, 12));
}

std::string exact(double value) { return fmt::to_string(value); }

std::string percent(double fraction, int decimals) { return fixed(100 * fraction, decimals) + "%"; }

std::string bounds(const Interval& interval) {
  return "[" + fixed(interval.low, 3) + ", " + fixed(interval.high, 3) + "]";
}

std::string with_bounds(const Interval& interval) {
  return fixed(interval.median, 3) + " " + bounds(interval);
}

std::string count_of(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string printable(const std::string& text) {
  const std::string valid = valid_utf8(text);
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

}  // namespace parity::report
