#include "report/text/words.hpp"

#include <fmt/format.h>

#include <cmath>

namespace parity::report {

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

}  // namespace parity::report
