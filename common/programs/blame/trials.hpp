// The runs in lockstep that one search makes.
#pragma once

#include "programs/blame/trial.hpp"

namespace parity::programs {

class Trials {
 public:
  explicit Trials(const Experiment& experiment) : experiment_(experiment) {}

  /// Repairs that have been tried are not tried again. A run that teaches the plan something has
  /// judged some write too soon, and is made again.
  Trial run(const Repairs& repairs);

  int count() const { return count_; }
  void count_from(int count) { count_ = count; }
  int lessons() const { return lessons_; }
  /// Whether some repair has shown that B needs its differences.
  bool has_spoilt() const { return has_spoilt_; }
  const Writers& writers() const { return writers_; }

 private:
  const Experiment& experiment_;
  int count_ = 0;
  int lessons_ = 0;
  std::vector<std::pair<Repairs, Trial>> made_;  ///< since the last lesson
  Trial snapped_;
  bool has_spoilt_ = false;
  Writers writers_;
};

}  // namespace parity::programs
