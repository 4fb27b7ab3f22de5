#pragma once

#include <functional>
#include <optional>

#include "programs/trace/channel.hpp"
#include "programs/trace/library/allocation.hpp"
#include "programs/trace/library/log.hpp"

namespace parity::trace {

/// A program's end of lockstep: it shows its arrays, and changes them when told to. If Parity has
/// gone, it ends the program.
class Agent {
 public:
  Agent(Log& log, std::string socket_name, std::uint32_t rank);

  /// Gives the array of that number, or null if it is gone.
  using Finder = std::function<AllocationPointer(std::uint32_t)>;
  /// Records what an array holds now that it has been changed.
  using Looker = std::function<void(const AllocationPointer&)>;
  /// Takes orders until told to go on.
  void pause(const PauseRecord& record, char* handover, const Finder& find, const Looker& look);

 private:
  bool is_idle() const;
  void connect();

  Log& log_;
  std::string socket_name_;
  std::uint32_t rank_;
  int socket_ = -1;
  std::optional<Window> window_;
};

}  // namespace parity::trace
