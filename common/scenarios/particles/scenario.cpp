#include <algorithm>
#include <cmath>
#include <iomanip>

#include "scenarios/input/numbers.hpp"
#include "scenarios/particles/host.hpp"

namespace parity::particles {
namespace {

// Up to here the product of four squared distances within a cell fits a float.
constexpr double longest_cutoff = 1000;

/// `cells` that hold from `least` to `most` particles, in no order and not yet wrapped.
Settings filled(const char* range, const char* cells, int least, int most, Settings more = {}) {
  more.insert({{"range", range},
               {"layout", "cells"},
               {"cells", cells},
               {"least", concat(least)},
               {"most", concat(most)},
               {"scatter", "true"}});
  return more;
}

std::vector<Settings> edges() {
  const Settings f64 = {{"precision", "f64"}};
  // Tiles own 128 particles in tuned and up to 256 in direct. Tuned stages 512 particles of a cell.
  // It sifts neighbours 32 to a mask, and lists up to 18 masks at a time.
  std::vector<Settings> edges = {
      {{"n", "0"}},
      {{"n", "1"}},
      {{"n", "30"}},                         // one cell, and a cutoff above half the box
      {{"n", "108"}, {"precision", "f64"}},  // two cells a side
      {{"n", "500"}},
      filled("neighbours", "3,3,3", 0, 5, f64),
      filled("neighbours", "5,4,3", 0, 2),
      filled("neighbours", "3,3,3", 40, 50),
      filled("neighbours", "4,2,1", 3, 12),
      filled("neighbours", "1,3,3", 0, 9, {{"threads", "5"}}),
      filled("neighbours", "2,1,1", 0, 9, {{"crowd", "257"}}),
      filled("neighbours", "7,3,3", 0, 3, {{"crowd", "150"}, {"crowd_every", "31"}}),
      filled("neighbours", "3,3,3", 0, 2, {{"crowd", "257"}, {"precision", "f64"}}),
      filled("neighbours", "4,3,3", 0, 3, {{"crowd", "65"}, {"threads", "33"}}),
      filled("cell", "1,1,1", 0, 0),
      filled("cell", "1,1,1", 1, 1, f64),
      filled("cell", "4,4,3", 0, 10),
      filled("cell", "3,2,2", 0, 9, {{"threads", "1"}, {"precision", "f64"}}),
      filled("cell", "2,2,1", 96, 128, {{"threads", "33"}}),
      filled("cell", "2,1,1", 3, 3, {{"crowd", "517"}, {"precision", "f64"}}),
      filled("cell", "3,1,1", 600, 600, {{"crowd", "3"}, {"crowd_every", "2"}})};
  for (const int population : {127, 128, 129, 255, 256, 257, 511, 512, 513}) {
    edges.push_back(filled("cell", "1,1,1", population, population));
  }
  for (const int population : {31, 32, 33, 256}) {
    edges.push_back(filled("neighbours", "3,3,3", 0, 0, {{"crowd", concat(population)}}));
  }
  return edges;
}

std::vector<Case> cases() {
  const auto crowded = [](const char* cells) {
    return Settings{
        {"layout", "cells"}, {"cells", cells}, {"least", "96"}, {"most", "128"}, {"cutoff", "5"}};
  };
  const Settings small = {{"n", "2048"}};
  const Settings full = {{"n", "2048000"}};
  return {
      {"cell", {{"range", "cell"}, {"precision", "f32"}}, crowded("4,4,2"), crowded("64,32,32")},
      {"neighbours", {{"range", "neighbours"}, {"precision", "f32"}}, small, full},
      {"neighbours-f64", {{"range", "neighbours"}, {"precision", "f64"}}, small, full}};
}

/// The share of the particles in adjacent cells that an even density puts within the cutoff.
double share_within_cutoff(const Problem& problem) {
  double share = 4.0 / 3 * 3.141592653589793;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = problem.array("cells").data<int>()[axis];
    const auto cell = static_cast<double>(problem.array("sides").value(axis)) / cells;
    share *= problem.parameters.real("cutoff") / (adjacent_count(cells) * cell);
  }
  return std::min(share, 1.0);
}

void define(Problem& problem) {
  // For one pair, shared by its two particles: 8 for the distance, 6 for the powers, 15 to add up.
  constexpr double operations_per_pair = 29;
  const Type type = problem.parameters.precision();
  const Array& position = problem.require_input("position", type, 2);
  const std::int64_t n = position.extent(0);
  if (position.extent(1) != 3) {
    refuse("position must have 3 columns, and has shape ", describe(position.shape()));
  }
  if (n > most_particles) refuse("position has ", n, " particles; the most is ", most_particles);
  require_finite(position, "position");
  problem.parameters.dictate("n", n);
  place(problem);
  const std::int64_t images = problem.array("placed").extent(0) - n;

  double pairs =
      bin(problem) / 2 * (within_cell(problem.parameters) ? 1 : share_within_cutoff(problem));
  // The images' own pairs are no part of the least work.
  if (images > 0) pairs *= static_cast<double>(n) / static_cast<double>(n + images);
  problem.outputs = {{"force", {type, {n, 3}}},
                     {"energy", {type, {n}}},
                     {"virial", {type, {n}}},
                     {"partners", {Type::i32, {n}}}};
  for (auto& [name, output] : problem.outputs) output.spare_rows = images;
  problem.work = {n * (8.0 * size_of(type) + sizeof(int)), operations_per_pair * pairs, type};
}

std::string summarise(const Problem& problem, const Arrays& outputs) {
  const auto total = [&](const char* name) {
    const Array& array = outputs.at(name);
    long double sum = 0;
    for (std::int64_t i = 0; i < array.size(); ++i) sum += array.value(i);
    return sum;
  };
  const int digits = problem.parameters.precision() == Type::f64 ? 14 : 7;
  return concat(
      outputs.at("energy").size(), " particles in ",
      join(problem.array("cells").to_vector<int>(), " x "), " cells, ",
      static_cast<std::int64_t>(total("partners")) / 2, " pairs\nenergy ",
      std::setprecision(digits), total("energy"), ", virial ", total("virial"), '\n',
      std::isfinite(total("force")) ? "" : "some particles overlap, so their forces overflow\n");
}

}  // namespace

Scenario scenario() {
  Scenario particles;
  particles.name = "particles";
  particles.summary = "forces in cells: Lennard-Jones in a periodic box";
  particles.parameters = {
      Parameter::choice("range", {"neighbours", "cell"},
                        "partners: all nearer than the cutoff, or all of the same cell"),
      Parameter::real("cutoff", "2.5", shortest_length, longest_cutoff,
                      "also the least side of a cell"),
      Parameter::precision(),
      Parameter::integer("threads", "auto", 1, direct_most_threads,
                         "particles a block owns at a time; tuned takes at most 128")
          .launch_shape(),
      Parameter::choice("layout", {"lattice", "cells"},
                        "generated: a perturbed fcc lattice, or cells of chosen populations"),
      Parameter::integer("n", "4000", 0, most_particles, "particles of layout=lattice"),
      Parameter::real("density", "0.8442", 1e-9, 1e3, "of layout=lattice"),
      Parameter::reals("cells", "4,4,4", 3, "along x, y and z, for layout=cells"),
      Parameter::integer("least", "8", 0, most_particles, "particles in a cell of layout=cells"),
      Parameter::integer("most", "16", 0, most_particles, "particles in a cell of layout=cells"),
      Parameter::integer("crowd", "0", 0, most_particles,
                         "particles in a crowded cell of layout=cells; 0 for no such cells"),
      Parameter::integer("crowd_every", "1000", 1, most_cells,
                         "one cell in this many is crowded, from the first"),
      Parameter::flag("scatter", false, "shuffle generated particles and move them out of the box"),
      Parameter::text(
          "box", "",
          "for a file, in place of any of its own: one side, three with commas between, or open")
          .reading()};
  particles.cases = cases();
  particles.edges = edges();
  particles.footprint = footprint;
  particles.generate = generate;
  particles.read = read;
  particles.define = define;
  particles.reference = reference;
  particles.summarise = summarise;
  return particles;
}

}  // namespace parity::particles
