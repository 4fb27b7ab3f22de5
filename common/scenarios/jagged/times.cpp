#include "scenarios/jagged/times.hpp"

#include <date/date.h>

#include <algorithm>
#include <string>

#include "scenarios/input/text.hpp"

namespace parity::jagged {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::int64_t one_second = 1'000'000'000;

/// Takes pieces from the front of a text.
struct Scanner {
  std::string_view rest;

  std::string_view run_of(std::string_view characters, std::size_t most) {
    const std::string_view run = rest.substr(0, std::min(rest.find_first_not_of(characters), most));
    rest.remove_prefix(run.size());
    return run;
  }
  bool take(std::string_view word) {
    const bool found = starts_with(rest, word);
    rest.remove_prefix(found ? word.size() : 0);
    return found;
  }
  /// Negative unless there are `least` to two digits, and their value is below `limit`.
  int below(int limit, std::size_t least = 2) {
    const std::string_view run = run_of(decimal_digits, 2);
    const auto value = static_cast<int>(parse_integer(run).value_or(-1));
    return run.size() >= least && value < limit ? value : -1;
  }
  bool at_digit() const { return rest.find_first_of(decimal_digits) == 0; }
};

/// From 1, or 0 if `word` is not three or more letters of a month's English name.
int month_named(std::string_view word) {
  int month = 0;
  for (const char* name : {"january", "february", "march", "april", "may", "june", "july", "august",
                           "september", "october", "november", "december"}) {
    ++month;
    if (word.size() >= 3 && starts_with(name, word)) return month;
  }
  return 0;
}

std::optional<std::int64_t> days_since_1970(Scanner& text, DateOrder order) {
  const bool compact = Scanner(text).run_of(decimal_digits, 8).size() == 8;
  const bool month_alone = text.rest.size() == 7 && text.rest[4] == '-';  // as in "2024-03"
  std::string_view fields[3] = {"", "", "1"};
  for (int i = 0; i < (month_alone ? 2 : 3); ++i) {
    if (i > 0 && !compact && text.run_of("-/., ", 2).empty()) return std::nullopt;
    fields[i] = text.at_digit() ? text.run_of(decimal_digits, compact && i > 0 ? 2 : 4)
                                : text.run_of("abcdefghijklmnopqrstuvwxyz", 9);
  }
  auto& [year, month, day] = fields;
  if (parse_integer(year).value_or(0) < 1000) {
    const bool plain = day.size() == 4 && (month_named(year) != 0 || month_named(month) != 0);
    if (order == DateOrder::unknown && !plain) return std::nullopt;
    std::swap(year, day);
    if (month_named(day) != 0 || (order == DateOrder::month_first && month_named(month) == 0)) {
      std::swap(month, day);
    }
  }
  auto y = static_cast<int>(parse_integer(year).value_or(-1));
  if (year.size() == 2 && y >= 0) y += y < 69 ? 2000 : 1900;  // as POSIX has it
  const auto m = static_cast<unsigned>(parse_unsigned(month).value_or(month_named(month)));
  const auto d = static_cast<unsigned>(parse_unsigned(day).value_or(0));
  const date::year_month_day ymd{date::year(y), date::month(m), date::day(d)};
  if (m > 12 || d > 31 || !ymd.ok() || (compact && (y < 1900 || y > 2100))) return std::nullopt;
  return date::sys_days(ymd).time_since_epoch().count();
}

/// Seconds east of UTC, which is zero if no zone follows.
std::optional<int> zone_offset(Scanner& text) {
  text.take(" ");
  if (!text.take("z") && !text.take("utc")) text.take("gmt");
  const int sign = text.take("+") ? 1 : text.take("-") ? -1 : 0;
  if (sign == 0) return 0;
  const int hours = text.below(24);
  const int minutes = text.take(":") || text.at_digit() ? text.below(60) : 0;
  if (hours < 0 || minutes < 0) return std::nullopt;
  return sign * 60 * (60 * hours + minutes);
}

std::optional<std::int64_t> nanoseconds_since_midnight(Scanner& text) {
  int hours = text.below(24, 1);
  const bool colons = text.take(":");
  const int minutes = text.below(60);
  const int seconds = (colons ? text.take(":") : text.at_digit()) ? text.below(60) : 0;
  std::optional<std::int64_t> fraction = 0;
  if (!text.run_of(".,", 1).empty() || (!colons && text.at_digit())) {
    fraction = parse_count('.' + std::string(text.run_of(decimal_digits, 30)), 9);
  }
  text.take(" ");
  if (const bool afternoon = text.take("pm"); afternoon || text.take("am")) {
    hours = hours < 1 || hours > 12 ? -1 : hours % 12 + (afternoon ? 12 : 0);
  }
  const std::optional<int> zone = zone_offset(text);
  if (hours < 0 || minutes < 0 || seconds < 0 || !fraction || !zone) return std::nullopt;
  return (3600 * hours + 60 * minutes + seconds - *zone) * one_second + *fraction;
}

}  // namespace

// Moves the decimal point in the text, since a double cannot hold a date to the nanosecond.
std::optional<std::int64_t> parse_count(std::string_view text, int digits) {
  const std::size_t e = text.find_first_of("eE");
  const auto exponent = e == std::string_view::npos ? 0 : parse_integer(text.substr(e + 1));
  if (!exponent || *exponent < -400 || *exponent > 400) return std::nullopt;
  Scanner number{text.substr(0, e)};
  const bool negative = number.run_of("+-", 1) == "-";
  std::string figures(number.rest);
  const std::size_t point = std::min(figures.find('.'), figures.size());
  figures.erase(point, 1);
  if (figures.empty() || figures.find_first_not_of(decimal_digits) != std::string::npos) {
    return std::nullopt;
  }
  const auto kept =
      std::max<std::int64_t>(0, static_cast<std::int64_t>(point) + *exponent + digits);
  if (figures.find_first_not_of('0', kept) != std::string::npos) return std::nullopt;
  figures.resize(kept, '0');
  return parse_integer((negative ? "-0" : "0") + figures);
}

bool starts_with_clock(std::string_view text) {
  Scanner scanner{text};
  return scanner.below(24, 1) >= 0 && scanner.take(":");
}

std::optional<std::int64_t> parse_stamp(std::string_view text, DateOrder order) {
  const std::string lower = lower_case(text);
  Scanner scanner{lower};
  const auto days = starts_with_clock(lower) ? 0 : days_since_1970(scanner, order);
  std::optional<std::int64_t> clock = 0;
  if (!scanner.rest.empty()) {
    scanner.run_of("t d_-,@", 2);
    clock = nanoseconds_since_midnight(scanner);
  }
  std::int64_t total = 0;
  if (!days || !clock || !scanner.rest.empty() ||
      __builtin_mul_overflow(*days, 86400 * one_second, &total) ||
      __builtin_add_overflow(total, *clock, &total)) {
    return std::nullopt;
  }
  return total;
}

}  // namespace parity::jagged
