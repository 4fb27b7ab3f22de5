#pragma once

#include <algorithm>
#include <vector>

namespace parity {

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

}  // namespace parity
