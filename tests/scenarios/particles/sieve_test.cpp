#include "scenarios/particles/sieve.hpp"

#include <gtest/gtest.h>

#include "scenarios/random.hpp"

namespace parity::particles {
namespace {

/// Whether `other`, in the copy `image` of the box, passes as a candidate of `own`.
bool passes(const Grid<double>& grid, const Vector<double>& own, const Vector<double>& other,
            const Vector<int>& image) {
  const Sieve sieve(grid);
  const std::uint32_t tag = Sieve::tag(sieve.fixed(other));
  return sieve.sift(0, {{tag, tag, tag, tag}}, sieve.probe(sieve.fixed(own), image)) != 0;
}

TEST(ParticlesSieve, PassesEveryPartnerAndNothingMuchFarther) {
  const Random random(3, 0);
  for (std::uint64_t trial = 0; trial < 40000; ++trial) {
    const auto uniform = [&](int which) { return random.uniform(trial, which); };
    const double cutoff = std::pow(10.0, 6 * uniform(0) - 3);
    const int cells = 3 << trial % 20;
    const double side = (cells + uniform(1)) * cutoff;
    const Grid<double> grid{{cells, cells, cells}, {side, side, side}, cutoff * cutoff};

    const bool near = trial / 20 % 2 == 0;
    const Vector<double> toward{uniform(2) - 0.5, uniform(3) - 0.5, uniform(4) - 0.5};
    const double cutoffs = near ? 1 - 1e-3 * uniform(5) : 1.06 + 0.9 * uniform(5);
    const double scale = cutoffs * cutoff / std::sqrt(squared(toward));
    const Vector<double> own{side * uniform(6), side * uniform(7), side * uniform(8)};
    const Vector<double> at{own.x + scale * toward.x, own.y + scale * toward.y,
                            own.z + scale * toward.z};
    const auto copy = [&](double x) { return static_cast<int>(std::floor(x / side)); };
    const Vector<int> image{copy(at.x), copy(at.y), copy(at.z)};
    const Vector<double> other =
        at - Vector<double>{image.x * side, image.y * side, image.z * side};
    ASSERT_EQ(passes(grid, own, other, image), near) << "trial " << trial;
  }
}

TEST(ParticlesSieve, PassesEverythingInANarrowBox) {
  const Grid<double> grid{{2, 9, 9}, {2.5, 9, 9}, 1};
  EXPECT_TRUE(passes(grid, {0, 0, 0}, {1.52, 1.52, 1.52}, {0, 0, 0}));
}

TEST(ParticlesSieve, AMaskGivesItsParticlesInRisingOrder) {
  Passed passed = Passed::from(40, 0x80000025 & wanted_bits(40, 41, 72, 45));
  EXPECT_EQ(passed.take(), 42);
  EXPECT_EQ(passed.take(), 71);
  EXPECT_EQ(passed.mask, 0U);
  EXPECT_EQ(wanted_bits(40, 41, 44, 0), 0b1110U);
}

}  // namespace
}  // namespace parity::particles
