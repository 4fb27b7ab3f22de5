// What the text of one cell of a table means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace parity {

enum class CellKind {
  missing,  ///< empty, "NA", "-" and the like
  number,   ///< also one that will be refused, such as "$1,234.50"
  time,     ///< a date or a time of day, in any order
  text
};

CellKind kind_of_cell(std::string_view cell);

/// `cell` with its decimal comma, if it has one, turned into a point.
std::string with_decimal_point(std::string_view cell);
/// Whether the mark in a number such as "1,234" or "1.234" could be a thousands separator.
bool could_group_thousands(std::string_view cell);

/// Decimal seconds or an ISO 8601 date and time as nanoseconds. Gives nothing for any other text,
/// and for a time that 64 bits of nanoseconds cannot hold exactly.
std::optional<std::int64_t> parse_nanoseconds(std::string_view text);

}  // namespace parity
