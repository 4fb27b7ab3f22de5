#include "programs/lineup/pool_cuts.hpp"

namespace parity::programs {

// An address is also given for a halo, a row or an end. So the most often given come first, and no
// piece may be much smaller than the other side's arrays.
Cuts find_pool_cuts(const Trace& own, const Trace& other, const std::set<std::string>& named) {
  constexpr std::uint64_t most_pieces = 256;
  Cuts cuts;
  for (const trace::TracedArray& pool : own.arrays) {
    if (pool.addresses.empty() || named.count(pool.name) > 0) continue;
    std::map<std::uint64_t, std::uint64_t> bytes_by_size;
    bool has_like = false;
    for (const trace::TracedArray& array : other.arrays) {
      has_like = has_like ||
                 (3 * array.bytes > 2 * pool.bytes && 2 * array.bytes < 3 * pool.bytes) ||
                 (array.labelled && array.name == pool.name);
      if (array.bytes * most_pieces >= pool.bytes && array.bytes < pool.bytes)
        bytes_by_size[array.bytes] += array.bytes;
    }
    const auto is_substantial = [&](const auto& size) { return 32 * size.second >= pool.bytes; };
    const auto smallest = std::find_if(bytes_by_size.begin(), bytes_by_size.end(), is_substantial);
    if (has_like || smallest == bytes_by_size.end()) continue;

    std::multimap<std::uint32_t, std::uint64_t, std::greater<>> by_times;
    for (const auto& [offset, times] : pool.addresses) by_times.emplace(times, offset);
    std::set<std::uint64_t> bounds = {0, pool.bytes};
    for (const auto& [times, offset] : by_times) {
      if (offset == 0 || offset >= pool.bytes || offset % 8 != 0) continue;
      const auto next = bounds.lower_bound(offset);
      if (3 * std::min(*next - offset, offset - *std::prev(next)) >= 2 * smallest->first)
        bounds.insert(offset);
    }
    if (bounds.size() > 2)
      cuts[pool.bytes].insert(std::next(bounds.begin()), std::prev(bounds.end()));
  }
  return cuts;
}

}  // namespace parity::programs
