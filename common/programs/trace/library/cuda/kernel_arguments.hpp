#pragma once

#include <optional>
#include <unordered_map>

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/log.hpp"

namespace parity::trace {

using Words = std::vector<std::uint64_t>;

Words words_at(const void* data, std::size_t bytes);

/// Reads what kernels are launched with.
class KernelArguments {
 public:
  /// Nothing for a graph, or if the driver is too old to say.
  std::optional<Words> of(const Call& call);
  /// Records the words that may be real numbers, and have changed since the kernel's last launch.
  void record_numbers(std::uint32_t kernel, const Words& arguments, Log& log);
  void forget_functions() { layouts_.clear(); }

 private:
  /// The place and size of each argument.
  using Layout = std::vector<std::pair<std::size_t, std::size_t>>;

  const std::optional<Layout>& layout_of(CUfunction function);

  std::unordered_map<CUfunction, std::optional<Layout>> layouts_;
  std::unordered_map<std::uint32_t, Words> last_arguments_;
};

}  // namespace parity::trace
