#pragma once

#include <unordered_map>

#include "programs/trace/library/cuda/calls.hpp"
#include "programs/trace/library/recorder.hpp"

namespace parity::trace {

/// Follows the order that the program itself gives its streams, by vector clocks, and records the
/// steps that could reach one array in either order. The host's threads count as one.
class StreamOrder {
 public:
  explicit StreamOrder(Log& log) : log_(log) {}

  /// Gives whether an earlier step of another stream may still be running beside this one.
  bool add_step(CUstream stream, std::uint32_t kernel, const std::vector<Target>& targets);
  /// For a call that has succeeded, and may have put work in order.
  void follow(const Call& call);

 private:
  /// For each stream, how many of its steps are known to have come before.
  using Clock = std::vector<std::uint32_t>;
  struct Stream {
    Clock clock;
    std::uint32_t steps = 0;
    bool blocks = false;  ///< whether it takes turns with the legacy stream
  };
  struct Access {
    std::uint32_t step;
    std::uint32_t kernel;
  };

  /// Its number, once its clock has all that its next work would wait for.
  std::size_t advance(CUstream handle);

  Log& log_;
  std::unordered_map<const void*, std::size_t> numbers_;
  std::vector<Stream> streams_{1};  ///< the legacy stream first
  Clock host_;
  std::unordered_map<CUevent, Clock> events_;
  std::unordered_map<std::uint32_t, std::map<std::size_t, Access>> accesses_;  ///< by array
  std::set<std::array<std::uint32_t, 3>> told_;
};

}  // namespace parity::trace
