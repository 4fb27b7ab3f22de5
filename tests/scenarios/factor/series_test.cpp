#include <gtest/gtest.h>

#include <algorithm>

#include "scenarios/factor/wheel.hpp"
#include "scenarios/random.hpp"

namespace parity::factor {
namespace {

TEST(FactorSeries, MissesNoDivisor) {
  const std::vector<std::uint16_t> wheel = make_wheel();
  const Random random(4, 0);
  for (std::uint64_t k = 0; k < 1000000; ++k) {
    const Random::Words words = random.words(k);
    // The series is at its worst for the smallest candidates and the largest numbers.
    const std::uint32_t room = (largest_root - least_in_series) / turn_length - 1;
    const std::uint32_t start =
        (least_in_series / turn_length + 1 + Random::scale(words.v[0], room >> k % 16)) *
        turn_length;
    const int neighbours = 1 + static_cast<int>(k % 15);
    const std::uint32_t lowest = Random::scale(words.v[1], spokes - neighbours + 1);
    const std::uint32_t spoke = lowest + words.v[1] % neighbours;
    const int turn = static_cast<int>(words.v[0] % series_turns);
    const Number divisor = Number{start} + wheel[spoke] + turn * turn_length;
    if (divisor > largest_root) continue;
    const Number near = k / 240 % 2 == 0 ? ~Number{words.v[2]} : Number{words.v[2]} * words.v[3];
    const Number n = std::max(near - near % divisor, divisor * divisor);

    const Series series(Dividend(n), start, wheel[lowest], wheel[lowest + neighbours - 1]);
    ASSERT_LE(series.of_spoke(wheel[spoke], wheel[spokes + spoke]) + series.of_turn(turn),
              series.width())
        << n << " / " << divisor;
  }
}

TEST(FactorSeries, AGroupFindsADivisorOnEverySpokeAndTurnOfAChunk) {
  const std::vector<std::uint16_t> wheel = make_wheel();
  for (const std::uint32_t index : {banded_chunks, banded_chunks + 15'000}) {
    const Chunk chunk = chunk_at(index, largest_root, ~Number{0});
    for (int turn = 0; turn < chunk_series * series_turns; ++turn) {
      for (int spoke = 0; spoke < spokes; ++spoke) {
        const std::uint32_t divisor = chunk.start + turn * turn_length + wheel[spoke];
        const Number n = ~Number{0} - ~Number{0} % divisor;
        const int group = turn / series_turns * series_groups + spoke / series_spokes;
        const std::uint32_t found = divisor_in_group(n, chunk, wheel.data(), group);
        ASSERT_TRUE(found != 0 && found <= divisor && n % found == 0) << n << " / " << divisor;
        ASSERT_NE(divisor_in_group(n, {chunk.start, divisor - 1}, wheel.data(), group), divisor);
      }
    }
  }
}

TEST(FactorSeries, RulesOutNearlyEveryCandidate) {
  const std::vector<std::uint16_t> wheel = make_wheel();
  const Dividend prime(18446744073709551557ULL);
  int passed = 0;
  for (int spoke = 0; spoke < spokes; ++spoke) {
    const int lowest = spoke - spoke % series_spokes;
    const Series series(prime, 500'000 * turn_length, wheel[lowest],
                        wheel[lowest + series_spokes - 1]);
    for (int turn = 0; turn < series_turns; ++turn) {
      const std::uint32_t phase =
          series.of_spoke(wheel[spoke], wheel[spokes + spoke]) + series.of_turn(turn);
      passed += phase <= series.width() ? 1 : 0;
    }
  }
  EXPECT_LT(passed, 4);
}

}  // namespace
}  // namespace parity::factor
