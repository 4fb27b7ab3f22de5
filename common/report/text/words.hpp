// Numbers and words as every report spells them, whatever the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "core/model/add_once.hpp"
#include "core/system/terminal.hpp"
#include "parity/result.hpp"

namespace parity::report {

std::string fixed(double value, int decimals);
/// At least `digits` significant digits, with no exponent.
std::string significant(double value, int digits = 4);
/// The shortest text that reads back as the same double.
std::string exact(double value);
std::string percent(double fraction, int decimals = 0);
/// Such as "[0.998, 1.004]".
std::string bounds(const Interval& interval);
/// Such as "1.001 [0.998, 1.004]".
std::string with_bounds(const Interval& interval);
/// Such as "1 result" or "2 results".
std::string count_of(std::size_t count, const std::string& noun);

/// Splits `items` by the value of `key`. Groups keep the order of their first members.
template <class T, class Key>
std::vector<std::vector<T>> group_by(const std::vector<T>& items, const Key& key) {
  std::map<decltype(key(items.front())), std::size_t> places;
  std::vector<std::vector<T>> groups;
  for (const T& item : items) {
    const auto [place, is_new] = places.emplace(key(item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(item);
  }
  return groups;
}

}  // namespace parity::report
