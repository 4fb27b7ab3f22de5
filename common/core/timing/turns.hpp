// Timing contestants in turns, whatever they are and whatever times them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace parity {

/// Times in milliseconds, one for each round.
using Samples = std::vector<double>;

struct Schedule {
  std::size_t fewest_rounds = 0;
  double max_seconds = 0;
  /// Asked after each round, with each run's samples so far.
  std::function<bool(const std::vector<Samples>&)> is_settled;
};

/// When to stop timing. With a gate, it goes on while any outcome is open.
Schedule schedule_for(const std::optional<double>& max_ratio, double max_seconds);

struct Rounds {
  /// One for each contestant, in their order.
  std::vector<Samples> ms;
  /// A second series of the first contestant, if a control was asked for.
  Samples control_ms;
};

/// Runs one contestant once, and gives its milliseconds.
using Turn = std::function<double(std::size_t contestant, bool is_control)>;

/// Each round takes every contestant once, in a fresh random order. `clock_ms` is read only for the
/// schedule's deadline. A turn that throws ends the timing.
Rounds take_turns(std::size_t contestants, bool with_control, const Schedule& schedule,
                  const Turn& turn, const std::function<double()>& clock_ms);

}  // namespace parity
