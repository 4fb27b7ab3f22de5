#include <cmath>

#include "parity/difference.hpp"
#include "scenarios/random.hpp"
#include "tests/scenarios/particles/systems.hpp"

namespace parity::testing {
namespace {

class ParticlesKernels : public KernelTest {
 protected:
  /// Runs the problem, and expects every output within the reference's bound.
  Arrays run_checked(const Problem& problem) const {
    Arrays outputs = run("particles", problem);
    for (const auto& [name, elements] : scenario("particles").reference(problem)) {
      for (const Expected& expected : elements) {
        EXPECT_LE(std::abs(outputs.at(name).value(expected.index) - expected.value), expected.bound)
            << name << '[' << expected.index << ']';
      }
    }
    return outputs;
  }
};

double total(const Array& array) {
  long double sum = 0;
  for (std::int64_t i = 0; i < array.size(); ++i) sum += array.value(i);
  return static_cast<double>(sum);
}

TEST_P(ParticlesKernels, GivesNistsEnergiesAndVirials) {
  PARITY_SKIP_WITHOUT_DATA();
  struct Known {
    int file;
    int cutoff;
    double energy;
    double virial;
    int pairs;
  };
  // NIST publishes five digits. The rest, and the pairs, are from an all-pairs calculation.
  const Known answers[] = {{1, 3, -4351.5401945439, -568.6654653182, 35677},
                           {1, 4, -4467.4957249480, -1263.8833718721, 85488},
                           {2, 3, -690.0040451729, -568.4573407379, 5038},
                           {2, 4, -704.6033197270, -655.9875607066, 11215},
                           {3, 3, -1146.6674208337, -1164.9496507132, 9263},
                           {3, 4, -1175.3805672254, -1337.1026173010, 21683},
                           {4, 3, -16.7903213046, -46.2491967463, 129},
                           {4, 4, -17.0604532203, -47.8688281911, 249}};
  for (const Known& known : answers) {
    const std::string path = *data_file(concat("lj/lj_sample_config_periodic", known.file, ".txt"));
    const auto run_in = [&](const char* precision) {
      const Settings settings = {{"cutoff", concat(known.cutoff)}, {"precision", precision}};
      return run("particles", make_problem(scenario("particles"), settings, 1, {path}));
    };
    SCOPED_TRACE(concat(path, " at cutoff ", known.cutoff));
    const Arrays wide = run_in("f64");
    EXPECT_NEAR(total(wide.at("energy")), known.energy, 1e-9);
    EXPECT_NEAR(total(wide.at("virial")), known.virial, 1e-9);
    EXPECT_EQ(total(wide.at("partners")), 2 * known.pairs);
    const Arrays single = run_in("f32");
    EXPECT_NEAR(total(single.at("energy")), known.energy, 1e-5 * -known.energy);
    EXPECT_NEAR(total(single.at("virial")), known.virial, 1e-4 * -known.virial);
  }
}

TEST_P(ParticlesKernels, LeavesOutAPairAtExactlyTheCutoff) {
  for (const double box : {5.0, 10.0}) {
    const Arrays at = run("particles", system_of({0, 0, 0, 2.5, 0, 0}, {box, box, box}));
    EXPECT_EQ(total(at.at("partners")), 0);
    const double nearer = std::nextafter(2.5, 0.0);
    const Arrays inside = run("particles", system_of({0, 0, 0, nearer, 0, 0}, {box, box, box}));
    EXPECT_EQ(total(inside.at("partners")), 2);
  }
}

TEST_P(ParticlesKernels, LosesNoDigitsAcrossTheEdgeOfALongBox) {
  // Adding the box to the low coordinate would round its last bit away.
  const Arrays outputs = run_checked(
      system_of({0.5 + 0x1p-45, 1, 1, 1023.5, 1, 1}, {1024, 30, 30}, {{"cutoff", "10"}}));
  EXPECT_NE(outputs.at("energy").value(0), 0);
  EXPECT_EQ(outputs.at("force").value(0), -outputs.at("force").value(3));
}

TEST_P(ParticlesKernels, OverlapSpoilsOnlyTheOverlappingParticles) {
  const std::vector<double> position = {1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 1, 2, 2, 2, 2};
  for (const char* range : {"cell", "neighbours"}) {
    const Arrays outputs = run_checked(system_of(position, {9, 9, 9}, {{"range", range}}));
    for (int i = 0; i < 6; ++i) EXPECT_EQ(std::isfinite(outputs.at("energy").value(i)), i >= 2);
  }
}

TEST_P(ParticlesKernels, TheLargestCellDoesNotOverflowAGroup) {
  const std::vector<double> corners = {0,    0,    0,    1998, 1998, 1998, 1998, 1998,
                                       1997, 1998, 1997, 1998, 1997, 1998, 1998};
  const Arrays outputs = run_checked(system_of(
      corners, {1999, 1999, 1999}, {{"range", "cell"}, {"cutoff", "1000"}, {"precision", "f32"}}));
  EXPECT_LT(outputs.at("energy").value(0), 0);
}

TEST_P(ParticlesKernels, RandomCellsMatchTheReferenceAtAnyLaunchShape) {
  const Random random(7, 0);
  for (int trial = 0; trial < 16; ++trial) {
    const auto draw = [&](std::uint32_t limit, int which) {
      return random.below(limit, trial, which);
    };
    Settings settings = {
        {"layout", "cells"},
        {"cells", concat(1 + draw(6, 0), ',', 2 + draw(3, 1), ',', 2 + draw(3, 2))},
        {"least", "0"},
        {"most", concat(draw(5, 3))},
        {"crowd", concat(draw(80, 4))},
        {"scatter", "true"},
        {"range", trial % 4 == 0 ? "cell" : "neighbours"},
        {"precision", trial % 3 == 0 ? "f64" : "f32"}};
    SCOPED_TRACE(::testing::PrintToString(settings));
    const Arrays usual = run_checked(make_problem(scenario("particles"), settings, trial));
    settings["threads"] = concat(1 + draw(40, 5));
    EXPECT_EQ(digest(run("particles", make_problem(scenario("particles"), settings, trial))),
              digest(usual));
  }
}

INSTANTIATE_TEST_SUITE_P(All, ParticlesKernels, ::testing::ValuesIn(all_targets()), name_of_target);

}  // namespace
}  // namespace parity::testing
