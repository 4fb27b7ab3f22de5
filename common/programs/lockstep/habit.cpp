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

// A double just above a round number has a small lower half too.
void Habit::add_word(std::int64_t place, double a, double b, bool has_moved) {
  const auto is_like_index = [](double value) {
    constexpr std::uint32_t most_index = 1 << 20;
    const auto bits = trace::same_bits<std::uint64_t>(value);
    return static_cast<std::uint32_t>(bits) < most_index && (bits >> 32) % 256 != 0;
  };
  const bool is_index = !has_moved && is_like_index(a) && is_like_index(b);
  (is_index ? like_indices_ : like_doubles_) |= 1ULL << place % 64;
}

void Habit::add(const Habit& later) {
  like_indices_ |= later.like_indices_;
  like_doubles_ |= later.like_doubles_;
  if (later.count_ == 0) return;
  follow(later.first_);
  count_ += later.count_ - 1;
  repeats_ += later.repeats_;
  last_ = later.last_;
}

}  // namespace parity::programs
