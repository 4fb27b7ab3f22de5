// A mistake in elements that are tiny beside their neighbours can be as small as the rounding of
// those. But rounding does not apply one factor to unrelated values, launch after launch, nor cut
// each to a float.
#pragma once

#include <cstdint>

namespace parity::programs {

/// Whether B's is the float nearest to A's. A round number may be that by chance.
bool is_narrowed(double a, double b);

/// Of one kernel's errors, over a whole run.
class Habit {
 public:
  /// Two values that differ.
  void add(double a, double b);
  void add(const Habit& later);

  bool shows() const;

 private:
  struct Sample {
    double significand = 0;
    double error = 0;  ///< relative
    bool is_narrowed = false;
  };

  void follow(const Sample& next);

  Sample first_;
  Sample last_;
  std::int64_t count_ = 0;
  std::int64_t repeats_ = 0;  ///< those that erred as the one before did
};

}  // namespace parity::programs
