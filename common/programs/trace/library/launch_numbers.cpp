#include "programs/trace/library/launch_numbers.hpp"

namespace parity::trace {
namespace {

/// Neither an address nor small integers.
bool may_be_real(std::uint64_t word) {
  const auto is_small = [](std::uint32_t half) { return half + (1U << 19) < (1U << 24); };
  const std::uint32_t high = word >> 32;
  return !is_small(high) || (high < 0x100 && !is_small(static_cast<std::uint32_t>(word)));
}

}  // namespace

void LaunchNumbers::record(std::uint32_t kernel, const Words& words, bool all, Log& log) {
  Words& last = last_[kernel];
  std::size_t allowed = all ? words.size() : last.empty() ? 64 : 8;
  last.resize(words.size());
  for (std::size_t word = 0; word < words.size() && allowed > 0; ++word) {
    if (words[word] == last[word] || !may_be_real(words[word])) continue;
    last[word] = words[word];
    log.add(ArgumentRecord{word, words[word]});
    --allowed;
  }
}

}  // namespace parity::trace
