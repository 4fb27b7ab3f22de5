// A mistake in elements that are tiny beside their neighbours can be as small as the rounding of
// those. But rounding does not apply one factor to unrelated values, launch after launch, nor cut
// each to a float. A wrong index can look like rounding too, where it shares a word with a float.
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
  /// The same for one of a few doubles, whose type their values hardly tell. An index does not move
  /// in the twin.
  void add_word(std::int64_t place, double a, double b, bool has_moved);
  void add(const Habit& later);

  bool shows() const { return repeats_itself() || may_be_of_index(); }
  /// Whether some word only ever differs in a lower half that is small.
  bool may_be_of_index() const { return (like_indices_ & ~like_doubles_) != 0; }

 private:
  struct Sample {
    double significand = 0;
    double error = 0;  ///< relative
    bool is_narrowed = false;
  };

  void follow(const Sample& next);
  bool repeats_itself() const { return repeats_ >= 2 && 2 * repeats_ >= count_; }

  Sample first_;
  Sample last_;
  std::int64_t count_ = 0;
  std::int64_t repeats_ = 0;  ///< those that erred as the one before did
  /// A bit for each place.
  std::uint64_t like_indices_ = 0;
  std::uint64_t like_doubles_ = 0;
};

}  // namespace parity::programs
