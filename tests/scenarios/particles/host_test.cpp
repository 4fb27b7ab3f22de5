// The reference, the binning, the readers and the refusals.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/scenarios/particles/systems.hpp"

namespace parity::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<double> expected(const Problem& problem, const std::string& output) {
  const Reference reference = scenario("particles").reference(problem);
  std::vector<double> values;
  for (const Expected& element : reference.at(output)) {
    values.push_back(static_cast<double>(element.value));
  }
  return values;
}

Problem read_path(const std::string& path) {
  return make_problem(scenario("particles"), {{"precision", "f64"}}, 1, {path});
}

Problem read_text(const std::string& text) {
  const TemporaryFolder folder;
  return read_path(folder.write("atoms.xyz", text));
}

TEST(ParticlesReference, TwoParticlesOneApartRepelWith24) {
  const Problem problem = system_of({1, 1, 1, 1, 2, 1}, {10, 10, 10});
  EXPECT_THAT(expected(problem, "force"), ElementsAre(0, -24, 0, 0, 24, 0));
  EXPECT_THAT(expected(problem, "energy"), ElementsAre(0, 0));
  EXPECT_THAT(expected(problem, "virial"), ElementsAre(12, 12));
  EXPECT_THAT(expected(problem, "partners"), ElementsAre(1, 1));
}

TEST(ParticlesReference, AttractsThroughTheEdgeOfTheBoxOnceWhateverTheCells) {
  // At r = 2: U = 4 (1/4096 - 1/64) = -63/1024, and r f = 24 (2/4096 - 1/64) = -93/256.
  for (const double box : {4.5, 6.0, 10.0}) {
    const Problem problem = system_of({1, 0, 0, -1, 0, 0}, {box, box, box});
    EXPECT_THAT(expected(problem, "force"), ElementsAre(-93.0 / 512, 0, 0, 93.0 / 512, 0, 0));
    EXPECT_THAT(expected(problem, "energy"), ElementsAre(-63.0 / 2048, -63.0 / 2048));
    EXPECT_THAT(expected(problem, "virial"), ElementsAre(-93.0 / 512, -93.0 / 512));
  }
}

TEST(ParticlesReference, ACellHasNoCutoffAndNoNeighbours) {
  const std::vector<double> position = {0, 0, 0, 2, 2, 2, 2.5, 2, 2};
  EXPECT_THAT(expected(system_of(position, {10, 10, 10}, {{"range", "cell"}}), "partners"),
              ElementsAre(1, 1, 0));
  EXPECT_THAT(expected(system_of(position, {10, 10, 10}), "partners"), ElementsAre(0, 1, 1));
}

TEST(ParticlesReference, BoundIsBelowTheWeakestPair) {
  const Reference reference = scenario("particles").reference(make_problem(scenario("particles")));
  const double weakest = 2 * std::pow(2.5, -6) - 2 * std::pow(2.5, -12);
  const std::vector<Expected>& energy = reference.at("energy");
  ASSERT_EQ(energy.size(), 4000U);
  const auto loose = std::count_if(energy.begin(), energy.end(), [&](const Expected& element) {
    return element.bound > weakest / 4;
  });
  EXPECT_LT(loose, 10) << "only a pair at the cutoff may loosen a bound";
}

TEST(ParticlesBinning, WrapsAndIsStable) {
  const Problem problem = system_of({4, 0, 0, 11, 0, 0, -2, 0, 0, -1e-300, 0, 0}, {5, 1, 1});
  EXPECT_THAT(problem.array("cells").to_vector<int>(), ElementsAre(2, 1, 1));
  EXPECT_THAT(problem.array("start").to_vector<int>(), ElementsAre(0, 2, 4));
  EXPECT_THAT(problem.array("origin").to_vector<int>(), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(problem.array("sorted").to_vector<double>(),
              ElementsAre(1, 0, 0, 0, 0, 0, 4, 0, 0, 3, 0, 0));
}

TEST(ParticlesBinning, IsExactAtTheEdgeOfACell) {
  // The double nearest to 1/3 is below it, though three times it rounds to 1.
  const Problem problem =
      system_of({1.0 / 3, 0, 0, 0.5, 0, 0}, {1, 0.3, 0.3}, {{"cutoff", "0.3"}, {"range", "cell"}});
  EXPECT_THAT(problem.array("cell").to_vector<int>(), ElementsAre(0, 1));
  EXPECT_THAT(expected(problem, "partners"), ElementsAre(0, 0));
}

TEST(ParticlesDefine, RefusesWhatTheKernelsCannotTake) {
  const auto refusal_of = [](const Array& position, const std::vector<double>& box) {
    return refusal([&] {
      make_problem_from(scenario("particles"), {{"position", position}, {"box", Array::from(box)}},
                        {{"precision", "f64"}});
    });
  };
  const Array one = Array::from<double>({0, 0, 0}, {1, 3});
  EXPECT_THAT(refusal_of(Array::from<double>({0, 0}, {1, 2}), {9, 9, 9}), HasSubstr("3 columns"));
  EXPECT_THAT(refusal_of(Array::from<double>({0, NAN, 0}, {1, 3}), {9, 9, 9}),
              HasSubstr("position"));
  EXPECT_THAT(refusal_of(one, {9, 9}), HasSubstr("3 lengths"));
  EXPECT_THAT(refusal_of(one, {9, 0, 9}), HasSubstr("box[1] is 0"));
  EXPECT_THAT(refusal_of(one, {9, 9, INFINITY}), HasSubstr("box"));
  EXPECT_THAT(refusal_of(one, {1e300, 1e300, 9}), HasSubstr("cells; the most is"));
}

TEST(ParticlesDefine, RefusesImpossibleGenerators) {
  const auto refusal_of = [](const char* name, const char* value) {
    return refusal([&] {
      make_problem(scenario("particles"), {{"layout", "cells"}, {name, value}});
    });
  };
  EXPECT_THAT(refusal_of("cells", "2,0,2"), HasSubstr("whole numbers"));
  EXPECT_THAT(refusal_of("cells", "2,1.5,2"), HasSubstr("whole numbers"));
  EXPECT_THAT(refusal_of("cells", "1e9,1e9,1e9"), HasSubstr("at most"));
  EXPECT_THAT(refusal_of("least", "17"), HasSubstr("above most"));
}

TEST(ParticlesDefine, FilledCellsSayThatTheyIgnoreN) {
  const Problem problem = make_problem(
      scenario("particles"), {{"layout", "cells"}, {"least", "2"}, {"most", "2"}, {"n", "5"}});
  EXPECT_EQ(problem.parameters.integer("n"), 128);
  EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("not from n")));
}

TEST(ParticlesReader, EveryLayoutGivesTheSameSystem) {
  const std::string lattice = "Lattice=\"8 0 0 0 9 0 0 0 10\"";
  const std::string atoms = "\nAr 1 2 3\nAr -4 5 6.5\n";
  const std::vector<std::string> files = {
      "2\n" + lattice + atoms,
      "\xEF\xBB\xBF 2\r\n" + lattice + "\r\nAr\t1\t2\t3\r\n\r\nAr -4 5 6.5",
      "2\nflag note=\"no Lattice=\\\"1\\\" here\" LATTICE = '8 0 0 0 9 0 0 0 10 ' PBC=\"1 T "
      "true\"" +
          atoms,
      "2\nlattice=[[8,0,0],[0,9,0],[0,0,10]] pbc=[T,T,T]" + atoms,
      "2\nProperties=id:I:1:v:R:2:pos:R:3:m:R:1 " + lattice + "\n1 0 0 1 2 3 7\n2 0 0 -4 5 6.5 7\n",
      "2\n" + lattice + atoms + "1\n" + lattice + "\nAr 0 0 0\n",
      "2\n1 8 9 10 0 0 0" + atoms,
      "NIST sample 1\n\n 8.0E+00 9 10\n 2\n1 1 2 3\n2 -4 5 6.5\n\n"};
  for (const std::string& text : files) {
    SCOPED_TRACE(text);
    const Problem problem = read_text(text);
    EXPECT_THAT(problem.array("box").to_vector<double>(), ElementsAre(8, 9, 10));
    EXPECT_THAT(problem.array("position").to_vector<double>(), ElementsAre(1, 2, 3, -4, 5, 6.5));
  }
}

TEST(ParticlesReader, ATiltedBoxKeepsItsEdgesAndAnOpenAxisHasNone) {
  const auto box_of = [](const std::string& comment) {
    return read_text("1\n" + comment + "\nAr 1 2 3\n").array("box").to_vector<double>();
  };
  const std::string lattice = "Lattice=\"8 0 0 1 9 0 2 3 10\"";
  EXPECT_THAT(box_of(lattice), ElementsAre(8, 0, 0, 1, 9, 0, 2, 3, 10));
  EXPECT_EQ(box_of("1 8 9 10 1 2 3"), box_of(lattice));
  EXPECT_THAT(box_of(lattice + " pbc=\"T F T\""), ElementsAre(8, 0, 0, 0, 0, 0, 2, 3, 10));
  const std::string open[] = {lattice + " pbc=False",
                              "Properties=species:S:1:pos:R:3 pbc=\"F F F\"",
                              "Lattice=\"0 0 0 0 0 0 0 0 0\" pbc=[0,0,0]"};
  for (const std::string& comment : open)
    EXPECT_EQ(box_of(comment), std::vector<double>(9)) << comment;
}

TEST(ParticlesReader, APlainFileCanBeOpenButNotInCells) {
  const TemporaryFolder folder;
  const std::string path = folder.write("pair.xyz", "2\nargon\nAr 0 0 0\nAr 0 -2 0\n");
  const auto read = [&](const char* range) {
    return make_problem(scenario("particles"), {{"box", "open"}, {"range", range}}, 1, {path});
  };
  EXPECT_THAT(expected(read("neighbours"), "energy"), ElementsAre(-63.0 / 2048, -63.0 / 2048));
  EXPECT_THAT(refusal([&] { read("cell"); }), HasSubstr("range=cell needs an orthogonal box"));
}

TEST(ParticlesReader, RefusalsNameTheCauseAndTheLine) {
  const std::string lattice = "Lattice=\"8 0 0 0 9 0 0 0 10\"";
  const std::pair<std::string, const char*> files[] = {
      {"\n", "atoms.xyz"},
      {"many\n" + lattice, "ends before any line that gives"},
      {"2.5\n" + lattice, ":1: "},
      {"999999999999\n" + lattice + "\nAr 0 0 0\n", ":1: 999999999999 particles are announced"},
      {"8 9 10\n1\n1 0 0 0\n2 1 1 1\n", ":2: 1 particles are announced, but 2"},
      {"1\n" + lattice + "\nAr 0 0 0\nAr 1 1 1\n", ":4: this line follows"},
      {"1\nwater\nO 0 0 0\n", ":2: no periodic box"},
      {"1\nLattice=\"8 0 0 0 9 0 4 9 0\"\nAr 0 0 0\n", "atoms.xyz: the box is flat"},
      {"1\nLattice=\"0.01 0 0 0.01 0.01 0 0 0 0.01\"\nAr 0 0 0\n", "lower the cutoff"},
      {"1\n1 8 -9 10 0 2 0\n1 0 0 0\n", ":2: the box has a side of -9"},
      {"1\nLattice=\"8 9 10\nAr 0 0 0\n", ":2: Lattice needs 9"},
      {"1\nLattice=\"8 0 0 0 0 0 0 0 10\"\nAr 0 0 0\n", ":2: the box has a side of 0"},
      {"1\n" + lattice + " pbc=\"T T N\"\nAr 0 0 0\n", ":2: pbc has \"N\""},
      {"1\n" + lattice + " pbc=\"T F\"\nAr 0 0 0\n", ":2: pbc needs 3 flags"},
      {"1\npbc=\"T T F\"\nAr 0 0 0\n", ":2: no periodic box"},
      {"1\n" + lattice + " Properties=species:S:1\nAr 0 0 0\n", "pos:R:3"},
      {"1\n" + lattice + "\nAr 0 0\n", ":3: a particle needs 4 columns"},
      {"1\n" + lattice + "\n\nAr 0 nan 0\n", ":4: "}};
  for (const auto& file : files) {
    EXPECT_THAT(refusal([&] { read_text(file.first); }), HasSubstr(file.second));
  }
}

TEST(ParticlesReader, TakesThePublicFiles) {
  PARITY_SKIP_WITHOUT_DATA();
  const auto read = [](const char* name) { return read_path(*data_file(concat("lj/", name))); };
  EXPECT_EQ(read("gpumd_carbon.xyz").array("position").extent(0), 159);
  EXPECT_EQ(read("kliff_SiC_T300_step5000.xyz").array("box").value(2), 10.862);
  EXPECT_EQ(read("lj_sample_config_periodic4.xyz").array("position").to_vector<double>(),
            read("lj_sample_config_periodic4.txt").array("position").to_vector<double>());
  EXPECT_EQ(read("chemfiles_extended.xyz").array("box").value(7), 4.4685149855);
}

}  // namespace
}  // namespace parity::testing
