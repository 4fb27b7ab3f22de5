// The expert takes boxes of at least three cells a side, and cells in f32 that fit its staging.
#include "tests/scenarios/expert_test.hpp"

#include <cmath>

#include "scenarios/random.hpp"
#include "tests/scenarios/particles/systems.hpp"

namespace parity::testing {
namespace {

class ParticlesExpert : public ExpertTest {
 protected:
  static void run_generated(const Settings& settings, std::uint64_t seed = 1) {
    SCOPED_TRACE(::testing::PrintToString(settings));
    run_beside_tuned("particles", make_problem(scenario("particles"), settings, seed));
  }
};

TEST_F(ParticlesExpert, TakesLiquidsOfAnyDensity) {
  for (const char* precision : {"f32", "f64"}) {
    for (const char* density : {"0.05", "0.8442", "1.2", "3"}) {
      run_generated({{"n", "32000"}, {"density", density}, {"precision", precision}});
    }
  }
}

TEST_F(ParticlesExpert, TakesRandomRowsOfCells) {
  const Random random(8, 0);
  for (int trial = 0; trial < 48; ++trial) {
    const auto draw = [&](std::uint32_t limit, int which) {
      return random.below(limit, trial, which);
    };
    Settings settings = {
        {"layout", "cells"},
        {"cells", concat(3 + draw(30, 0), ',', 3 + draw(3, 1), ',', 3 + draw(3, 2))},
        {"least", "0"},
        {"most", concat(draw(40, 3))},
        {"crowd", concat(draw(200, 4))},
        {"crowd_every", "37"},
        {"scatter", "true"},
        {"range", trial % 3 == 0 ? "cell" : "neighbours"},
        {"precision", trial % 3 == 1 ? "f64" : "f32"}};
    if (trial % 4 == 0) settings["threads"] = concat(1 + draw(128, 5));
    run_generated(settings, trial);
  }
}

TEST_F(ParticlesExpert, TakesCellsUpToTheFullestThatItStages) {
  for (const int population : {1, 2, 3, 4, 5, 6, 445, 446, 447, 448, 449}) {
    run_generated({{"range", "cell"},
                   {"layout", "cells"},
                   {"cells", "4,3,2"},
                   {"least", concat(population)},
                   {"most", concat(population)}});
  }
}

TEST_F(ParticlesExpert, TakesPairsThatAreTooCloseForItsReciprocal) {
  for (const char* range : {"cell", "neighbours"}) {
    for (const char* precision : {"f32", "f64"}) {
      for (const int exponent : {-8, -15, -17, -52, -70, -140, -460, -520, -2000}) {
        SCOPED_TRACE(concat(range, " in ", precision, " at 2^", exponent));
        const double gap = std::ldexp(1.0, exponent);
        const std::vector<double> position = {0,   0,   0, gap, 0, 0, 0, gap, 0, 0, 0, gap,
                                              gap, gap, 0, 1,   1, 1, 2, 1,   1, 1, 2, 2};
        run_beside_tuned("particles", system_of(position, {9, 9, 9},
                                                {{"range", range}, {"precision", precision}}));
      }
    }
  }
}

}  // namespace
}  // namespace parity::testing
