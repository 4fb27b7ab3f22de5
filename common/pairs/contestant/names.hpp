#pragma once

#include <string>
#include <vector>

#include "parity/error.hpp"

namespace parity {

/// The names of `items` as a list for a message.
template <class Items, class NameOf>
std::string list_names(const Items& items, const NameOf& name_of_item) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(name_of_item(item));
  return names.empty() ? "none" : join(names);
}

template <class Map>
std::string list_keys(const Map& map) {
  return list_names(map, [](const auto& item) { return item.first; });
}

}  // namespace parity
