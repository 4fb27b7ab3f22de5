#pragma once

#include <optional>
#include <unordered_map>

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/launch_numbers.hpp"

namespace parity::trace {

Words words_at(const void* data, std::size_t bytes);

/// Reads what kernels are launched with.
class KernelArguments {
 public:
  /// Nothing for a graph, or if the driver is too old to say.
  std::optional<Words> of(const Call& call);
  void forget_functions() { layouts_.clear(); }

 private:
  /// The place and size of each argument.
  using Layout = std::vector<std::pair<std::size_t, std::size_t>>;

  const std::optional<Layout>& layout_of(CUfunction function);

  std::unordered_map<CUfunction, std::optional<Layout>> layouts_;
};

}  // namespace parity::trace
