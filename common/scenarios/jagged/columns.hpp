// Which columns of a table hold the times, the names of series, the values and the weights.
#pragma once

#include <optional>

#include "scenarios/input/table.hpp"

namespace parity::jagged {

struct Columns {
  using Column = std::optional<std::size_t>;
  Column time;
  Column clock;  ///< the time of day, where `time` holds only the date
  Column series;
  Column value;
  Column weight;

  Indices used() const;
};

/// Those that the user or the header names, and the rest in the order time, series, value, weight.
/// Throws InputError, naming the parameter that settles it, if a column could be read in two ways.
Columns choose_columns(const Table& table, const Parameters& parameters, bool only_file);

}  // namespace parity::jagged
