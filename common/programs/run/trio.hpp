// A, B and A's twin, or some of them, while they run.
#pragma once

#include "programs/lockstep/referee.hpp"
#include "programs/run/comparison.hpp"
#include "programs/run/runner.hpp"

namespace parity::programs {

/// Its role, after A's 0 and B's 1.
inline constexpr int twin = 2;

class Trio {
 public:
  Trio(Runner& runner, const Comparison& free, const std::string& folder,
       std::vector<int> roles = {0, 1, twin});

  /// Until `is_over`. Gives the side that fell silent for so many seconds, if one did. Disturbed
  /// values can hang the twin, which is then stopped, and gets less `twin_patience` from there on.
  std::optional<int> watch(const std::function<bool()>& is_over, double patience,
                           std::optional<double>& twin_patience, const std::string& step,
                           double steps);
  void stop_all();
  Ending end(int role, double patience) { return children_[role]->wait(patience); }
  Door& door(int role) { return role == twin ? doors.twin : doors.programs[role]; }

  Doors doors;
  std::array<Recording, 3> recordings;

 private:
  void stop(int role);
  int percent_of(double steps);

  std::vector<int> roles_;
  std::array<std::optional<Child>, 3> children_;
};

}  // namespace parity::programs
