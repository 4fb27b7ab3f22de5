#pragma once

#include <unordered_map>
#include <vector>

#include "programs/trace/library/log.hpp"

namespace parity::trace {

using Words = std::vector<std::uint64_t>;

/// Records the real numbers that kernels are launched with.
class LaunchNumbers {
 public:
  /// The words that may be real numbers, and have changed since the kernel's last launch. Unless
  /// `all` are wanted, only the first few.
  void record(std::uint32_t kernel, const Words& words, bool all, Log& log);

 private:
  std::unordered_map<std::uint32_t, Words> last_;
};

}  // namespace parity::trace
