#include "programs/lockstep/habit.hpp"

#include <cmath>

#include "programs/trace/fingerprint.hpp"

namespace parity::programs {

bool is_narrowed(double a, double b) {
  const auto nearest = static_cast<float>(a);
  return b == nearest && trace::same_bits<std::uint32_t>(nearest) % 256 != 0;
}

// A uniform or a symmetric region makes the same error in many elements, so those count once.
void Habit::follow(const Sample& next) {
  constexpr double unrelated = 1e-3;
  constexpr double same_factor = 1e-6;
  if (count_ > 0 && std::abs(next.significand - last_.significand) < unrelated) return;
  const bool repeats = (next.is_narrowed && last_.is_narrowed) ||
                       std::abs(next.error - last_.error) < same_factor * std::abs(next.error);
  repeats_ += count_ > 0 && repeats ? 1 : 0;
  if (count_++ == 0) first_ = next;
  last_ = next;
}

void Habit::add(double a, double b) {
  if (!std::isnormal(a) || !std::isnormal(b)) return;
  int exponent = 0;
  follow({std::frexp(std::abs(a), &exponent), (b - a) / a, is_narrowed(a, b)});
}

void Habit::add(const Habit& later) {
  if (later.count_ == 0) return;
  follow(later.first_);
  count_ += later.count_ - 1;
  repeats_ += later.repeats_;
  last_ = later.last_;
}

bool Habit::shows() const { return repeats_ >= 2 && 2 * repeats_ >= count_; }

}  // namespace parity::programs
