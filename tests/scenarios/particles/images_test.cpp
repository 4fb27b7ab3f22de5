// Tilted boxes and open axes, against a sum over the lattice that uses no cells and no wrapping.
#include <array>
#include <cmath>

#include "scenarios/random.hpp"
#include "tests/scenarios/particles/systems.hpp"

namespace parity::testing {
namespace {

using ParticlesImages = KernelTest;

struct LatticeSum {
  std::array<long double, 3> force{};
  long double energy = 0;
  long double virial = 0;
  long double magnitude = 0;  ///< of the forces' terms, which are the largest
  int partners = 0;

  void add(const std::array<long double, 3>& d, double cutoff) {
    const long double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    if (r2 == 0 || r2 >= cutoff * cutoff) return;
    const long double r6 = r2 * r2 * r2;
    const long double pull = 48 / (r6 * r6) - 24 / r6;
    for (int axis = 0; axis < 3; ++axis) force[axis] += pull * d[axis] / r2;
    energy += 2 / (r6 * r6) - 2 / r6;
    virial += pull / 2;
    magnitude += (48 / (r6 * r6) + 24 / r6) * std::max(1.0L, 1 / r2);
    ++partners;
  }
};

/// Tries every particle in every copy of the box up to `copies` edges away.
LatticeSum lattice_sum(const Problem& problem, std::int64_t own, int copies) {
  const Array& position = problem.array("position");
  const std::vector<double> at = position.converted(Type::f64, "position").to_vector<double>();
  const auto edge = problem.array("box").converted(Type::f64, "box").to_vector<double>();
  const double cutoff = problem.parameters.real("cutoff");
  const auto reach = [&](std::size_t row) {
    return edge[3 * row] != 0 || edge[3 * row + 1] != 0 || edge[3 * row + 2] != 0 ? copies : 0;
  };
  LatticeSum sum;
  for (int i = -reach(0); i <= reach(0); ++i) {
    for (int j = -reach(1); j <= reach(1); ++j) {
      for (int k = -reach(2); k <= reach(2); ++k) {
        for (std::int64_t other = 0; other < position.extent(0); ++other) {
          std::array<long double, 3> d{};
          for (int x = 0; x < 3; ++x) {
            d[x] = static_cast<long double>(at[3 * own + x]) - at[3 * other + x] -
                   (i * edge[x] + j * edge[3 + x] + k * edge[6 + x]);
          }
          sum.add(d, cutoff);
        }
      }
    }
  }
  return sum;
}

Problem system_in(const std::vector<double>& edges, const std::vector<double>& position,
                  const char* precision) {
  const Type type = std::string(precision) == "f64" ? Type::f64 : Type::f32;
  const auto n = static_cast<std::int64_t>(position.size() / 3);
  return make_problem_from(scenario("particles"),
                           {{"position", rounded_array(position, {n, 3}, type, "position")},
                            {"box", rounded_array(edges, {3, 3}, type, "box")}},
                           {{"precision", precision}});
}

TEST_P(ParticlesImages, EveryKindOfBoxGivesTheLatticeSum) {
  const std::vector<double> boxes[] = {
      {7, 0, 0, 2, 6, 0, -3, 1, 8},          // tilted
      {0, 4, 4, 4, 0, 4, 4, 4, 0},           // with no edge along an axis
      {-6, 0, 0, 0, 7, 0, 0, 0, 8},          // left-handed
      {5, 0, 0, 9, 4, 0, 0, 0, 6},           // tilted by more than a side
      {2.1, 0, 0, 0.5, 6, 0, 0, 0.5, 2.25},  // narrower than the cutoff
      {6, 0, 0, 0, 7, 0, 0, 0, 0},           // a slab
      {0, 0, 0, 1, 5, 2, 3, -1, 5},          // a slanted slab
      {0, 0, 0, 2, 2, 1, 0, 0, 0},           // a slanted wire
      {0, 0, 0, 0, 0, 0, 0, 0, 0}};
  const Random random(11, 0);
  std::uint32_t trial = 0;
  for (const std::vector<double>& edges : boxes) {
    constexpr std::int64_t n = 20;
    std::vector<double> position(3 * n);
    for (std::uint32_t i = 0; i < position.size(); ++i) {
      position[i] = random.below(1 << 20, trial, i) * 0x1p-20 * 7 - 2;
    }
    ++trial;
    for (const auto& [precision, error] : {std::pair("f64", 1e-11), {"f32", 2e-3}}) {
      SCOPED_TRACE(concat(join(edges), " in ", precision));
      const Problem problem = system_in(edges, position, precision);
      const Arrays outputs = run("particles", problem);
      ASSERT_EQ(outputs.at("force").shape(), (Shape{n, 3}));
      int partners = 0;
      for (std::int64_t i = 0; i < n; ++i) {
        const LatticeSum sum = lattice_sum(problem, i, 7);
        const auto expect = [&, bound = error * sum.magnitude](const char* name, std::int64_t index,
                                                               long double value) {
          EXPECT_LE(std::abs(outputs.at(name).value(index) - value), bound) << name << index;
        };
        EXPECT_EQ(outputs.at("partners").value(i), sum.partners) << i;
        expect("energy", i, sum.energy);
        expect("virial", i, sum.virial);
        for (int axis = 0; axis < 3; ++axis) expect("force", 3 * i + axis, sum.force[axis]);
        partners += sum.partners;
      }
      EXPECT_GT(partners, n);
    }
  }
}

TEST_P(ParticlesImages, NoParticlesHaveNoImages) {
  EXPECT_EQ(run("particles", system_in({7, 0, 0, 2, 6, 0, 0, 0, 0}, {}, "f32")).at("force").shape(),
            (Shape{0, 3}));
}

TEST_P(ParticlesImages, NistsTriclinicSampleHasItsPublishedEnergy) {
  PARITY_SKIP_WITHOUT_DATA();
  const Problem problem =
      make_problem(scenario("particles"), {{"cutoff", "3"}, {"precision", "f64"}}, 1,
                   {*data_file("lj/lj_triclinic_sample_config_periodic3.xyz")});
  const Arrays outputs = run("particles", problem);
  long double energy = 0;
  long double virial = 0;
  for (std::int64_t i = 0; i < outputs.at("energy").size(); ++i) {
    energy += outputs.at("energy").value(i);
    virial += outputs.at("virial").value(i);
  }
  // The energy is from FEASST's tests, and the virial from an all-pairs calculation.
  EXPECT_NEAR(energy, -505.78567945268367, 1e-9);
  EXPECT_NEAR(virial, 557.5300432359, 1e-9);
}

INSTANTIATE_TEST_SUITE_P(All, ParticlesImages, ::testing::ValuesIn(all_targets()), name_of_target);

}  // namespace
}  // namespace parity::testing
