// The ways in which tick data spell a time. Each is read exactly, as nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace parity::jagged {

/// Of a date that neither starts with its year nor names its month.
enum class DateOrder { unknown, day_first, month_first };

/// A decimal number times 10^`digits`. Nothing unless that is a whole number of 64 bits.
std::optional<std::int64_t> parse_count(std::string_view text, int digits);

/// A date, a time of day, or both, counted from 1970 in UTC. Nothing for any other text, and for a
/// time that 64 bits of nanoseconds cannot hold exactly.
std::optional<std::int64_t> parse_stamp(std::string_view text, DateOrder order);

/// Whether `text` starts with a time of day, such as "9:30".
bool starts_with_clock(std::string_view text);

}  // namespace parity::jagged
