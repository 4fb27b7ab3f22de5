#include "support/cell.hpp"

#include <date/date.h>

#include <algorithm>
#include <sstream>

#include "support/text.hpp"

namespace parity {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr auto nowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool made_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == nowhere;
}

std::string_view without_sign(std::string_view text) {
  return text.substr(starts_with(text, "-") || starts_with(text, "+") ? 1 : 0);
}

// Moves the decimal point in the text, since a double cannot hold a date to the nanosecond.
std::optional<std::int64_t> seconds_as_nanoseconds(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  const auto exponent = e == nowhere ? 0 : parse_integer(text.substr(e + 1));
  if (!exponent || *exponent < -400 || *exponent > 400) return std::nullopt;
  std::string figures(without_sign(text.substr(0, e)));
  const std::size_t point = std::min(figures.find('.'), figures.size());
  figures.erase(point, 1);
  if (figures.empty() || !made_of(figures, digits)) return std::nullopt;
  const auto kept = std::max<std::int64_t>(0, static_cast<std::int64_t>(point) + *exponent + 9);
  if (figures.find_first_not_of('0', kept) != nowhere) return std::nullopt;
  figures.resize(kept, '0');
  return parse_integer((text[0] == '-' ? "-0" : "0") + figures);
}

/// The format that `stamp` fits digit for digit. The library is given nothing else, since it takes
/// short fields and overflows on a zone without digits.
std::optional<std::string> iso_format(std::string stamp) {
  std::replace_if(stamp.begin(), stamp.end(), is_digit, '0');
  std::replace(stamp.begin(), stamp.end(), '+', '-');
  std::string_view rest = stamp;
  std::string format;
  const auto take = [&](std::string_view shape, const char* field) {
    if (!starts_with(rest, shape)) return false;
    rest.remove_prefix(shape.size());
    format += field;
    return true;
  };
  if (!take("0000-00-00", "%F")) return std::nullopt;
  if (take("t00:00:00", "t%T") || take("t00:00", "t%R")) {
    take(" ", " ");
    if (!take("z", "z") && !take("utc", "utc") && !take("-00:00", "%Ez") && !take("-0000", "%z")) {
      take("-00", "%z");
    }
  }
  if (!rest.empty()) return std::nullopt;
  return format;
}

std::optional<std::int64_t> iso_as_nanoseconds(std::string_view text) {
  constexpr std::size_t date_length = std::string_view("2024-01-31").size();
  constexpr std::size_t point = std::string_view("2024-01-31T23:59:59").size();
  std::string stamp = lower_case(text);
  if (stamp.size() > date_length && stamp[date_length] == ' ') stamp[date_length] = 't';

  std::optional<std::int64_t> fraction = 0;
  if (stamp.size() > point && (stamp[point] == '.' || stamp[point] == ',')) {
    const std::size_t end = std::min(stamp.find_first_not_of(digits, point + 1), stamp.size());
    fraction = seconds_as_nanoseconds('.' + stamp.substr(point + 1, end - point - 1));
    stamp.erase(point, end - point);
  }
  const std::optional<std::string> format = iso_format(stamp);
  if (!fraction || !format) return std::nullopt;

  std::istringstream stream(stamp);
  date::sys_seconds time;
  std::int64_t total = 0;
  if (!date::from_stream(stream, format->c_str(), time) ||
      __builtin_mul_overflow(time.time_since_epoch().count(), 1'000'000'000, &total) ||
      __builtin_add_overflow(total, *fraction, &total)) {
    return std::nullopt;
  }
  return total;
}

}  // namespace

CellKind kind_of_cell(std::string_view cell) {
  if (parse_real(cell) || parse_real(with_decimal_point(cell))) return CellKind::number;
  const bool spreadsheet_error = starts_with(cell, "#") && cell.find(' ') == nowhere &&
                                 (cell.back() == '!' || cell.back() == '?');
  if (spreadsheet_error) return CellKind::missing;
  if (std::none_of(cell.begin(), cell.end(), is_digit)) {
    const std::string word = lower_case(cell);
    const bool missing = made_of(word, "-?.#") || word == "na" || word == "n/a" || word == "#n/a" ||
                         word == "null" || word == "none";
    return missing ? CellKind::missing : CellKind::text;
  }
  const bool dotted_date =
      std::count(cell.begin(), cell.end(), '.') == 2 && cell.find(',') == nowhere;
  if (!dotted_date && made_of(without_sign(cell), "0123456789.,' ()%$€£¥\u2212\u00a0\u202f")) {
    return CellKind::number;
  }
  const bool time = is_digit(cell[0]) && made_of(cell, "0123456789.,-+/: TZtzUCAPM");
  return time ? CellKind::time : CellKind::text;
}

std::string with_decimal_point(std::string_view cell) {
  std::string text(cell);
  const std::size_t comma = text.find(',');
  if (comma != nowhere && comma + 1 < text.size() && is_digit(text[comma + 1])) text[comma] = '.';
  return text;
}

bool could_group_thousands(std::string_view cell) {
  const std::string_view number = without_sign(cell);
  const std::size_t mark = number.find_first_not_of(digits);
  return mark >= 1 && mark <= 3 && number[0] != '0' && number.size() == mark + 4 &&
         made_of(number.substr(mark, 1), ".,") && made_of(number.substr(mark + 1), digits);
}

std::optional<std::int64_t> parse_nanoseconds(std::string_view text) {
  if (const auto nanoseconds = seconds_as_nanoseconds(text)) return nanoseconds;
  return iso_as_nanoseconds(text);
}

}  // namespace parity
