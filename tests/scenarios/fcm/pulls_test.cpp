#include "scenarios/fcm/pulls.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "scenarios/random.hpp"

namespace parity::fcm {
namespace {

template <class Real>
long double roundings_in_reciprocal(Real x) {
  const long double error = std::abs(static_cast<long double>(reciprocal(x)) * x - 1);
  return error / (std::numeric_limits<Real>::epsilon() / 2);
}

TEST(FcmPulls, TheReciprocalIsWithinItsBoundForEverySignificand) {
  long double worst = 0;
  for (int step = 0; step < 1 << 23; ++step) {
    worst = std::max(worst, roundings_in_reciprocal(1 + static_cast<float>(step) * 0x1p-23F));
  }
  EXPECT_LE(worst, 1.3);
}

template <class Real>
void check_every_exponent() {
  using Limits = Pulls<Real>;
  // Eight features, with the centre twice as far out as any input.
  const double widest = 4 * Limits::most_magnitude;
  const int highest = std::ilogb(8 * widest * widest * Limits::stretch);
  const Random random(5, 0);
  for (int exponent = std::ilogb(Limits::floor); exponent < highest; ++exponent) {
    const Real power = std::ldexp(Real{1}, exponent);
    ASSERT_EQ(reciprocal(power), 1 / power) << exponent;
    for (int trial = 0; trial < 64; ++trial) {
      const Real x = power * static_cast<Real>(1 + random.below(1 << 30, exponent, trial) / 1.1e9);
      ASSERT_LE(roundings_in_reciprocal(x), 1.3) << x;
    }
  }
  const Real least_distance = std::numeric_limits<Real>::denorm_min();
  EXPECT_FALSE(is_on_centre(1 / (most_pulls * pull_at(least_distance))));
  EXPECT_TRUE(is_on_centre(1 / pull_at(Real{0})));
  EXPECT_TRUE(std::isnormal(1 / (most_pulls * pull_at(Real{0}))));
}

TEST(FcmPulls, EveryDistanceInRangeHasAnAccuratePull) {
  check_every_exponent<float>();
  check_every_exponent<double>();
}

}  // namespace
}  // namespace parity::fcm
