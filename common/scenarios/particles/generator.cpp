#include <algorithm>
#include <array>
#include <cmath>

#include "scenarios/input/numbers.hpp"
#include "scenarios/particles/host.hpp"
#include "scenarios/random.hpp"

namespace parity::particles {
namespace {

enum Stream : std::uint32_t { jitter_stream, population_stream, order_stream, image_stream };

struct Configuration {
  std::vector<double> position;
  std::vector<double> box;
};

/// By bisection, since `cbrt` differs between platforms.
double cube_root(double volume) {
  double low = 0;
  double high = std::max(1.0, volume);
  for (int step = 0; step < 128; ++step) {
    const double middle = (low + high) / 2;
    (middle * middle * middle < volume ? low : high) = middle;
  }
  return high;
}

std::int64_t side_of_cube_that_holds(std::int64_t count) {
  std::int64_t side = 1;
  while (side * side * side < count) ++side;
  return side;
}

std::array<std::int64_t, 3> place_in_cube(std::int64_t index, std::int64_t side) {
  return {index % side, index / side % side, index / side / side};
}

/// In [-1/2, 1/2).
double centred(std::uint32_t word) { return word * 0x1p-32 - 0.5; }

/// The first n sites of a face-centred cubic lattice, each moved a little.
Configuration lattice(const Parameters& parameters, std::uint64_t seed) {
  constexpr double basis[4][3] = {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}};
  constexpr double jitter = 0.15;
  const std::int64_t n = parameters.integer("n");
  const std::int64_t side = side_of_cube_that_holds(divide_up<std::int64_t>(n, 4));
  const double box = cube_root(std::max<std::int64_t>(n, 1) / parameters.real("density"));
  const Random random(seed, jitter_stream);

  std::vector<double> position(3 * n);
#pragma omp parallel for if (n > 100000)
  for (std::int64_t i = 0; i < n; ++i) {
    const auto place = place_in_cube(i / 4, side);
    const Random::Words words = random.words(i);
    for (int axis = 0; axis < 3; ++axis) {
      const double site = place[axis] + basis[i % 4][axis] + jitter * centred(words.v[axis]);
      position[3 * i + axis] = site * box / side;
    }
  }
  return {std::move(position), {box, box, box}};
}

std::array<std::int64_t, 3> requested_cells(const Parameters& parameters) {
  const std::vector<double> cells = parameters.reals("cells");
  for (const double count : cells) {
    if (count < 1 || count != std::floor(count) || cells[0] * cells[1] * cells[2] > most_cells) {
      refuse("cells=", parameters.text("cells"),
             " must be three whole numbers from 1, whose product is at most ", most_cells);
    }
  }
  if (parameters.integer("least") > parameters.integer("most")) {
    refuse("least=", parameters.text("least"), " is above most=", parameters.text("most"));
  }
  return {std::llround(cells[0]), std::llround(cells[1]), std::llround(cells[2])};
}

/// Cells of chosen populations, each on a jittered grid of its own so that no two particles meet.
Configuration filled_cells(const Parameters& parameters, std::uint64_t seed) {
  constexpr double jitter = 0.4;
  const auto cells = requested_cells(parameters);
  const std::int64_t total = cells[0] * cells[1] * cells[2];
  const std::int64_t least = parameters.integer("least");
  const auto choices = static_cast<std::uint32_t>(parameters.integer("most") - least + 1);
  const std::int64_t crowd = parameters.integer("crowd");
  const std::int64_t crowd_every = parameters.integer("crowd_every");

  std::vector<std::int64_t> start(total + 1, 0);
  const Random populations(seed, population_stream);
  for (std::int64_t cell = 0; cell < total; ++cell) {
    const bool crowded = crowd > 0 && cell % crowd_every == 0;
    start[cell + 1] = start[cell] + (crowded ? crowd : least + populations.below(choices, cell));
  }
  if (start[total] > most_particles) {
    refuse("these cells hold ", start[total], " particles; the most is ", most_particles);
  }

  // A quarter of a cell to spare keeps the count of cells clear of rounding.
  std::vector<double> box(3);
  for (int axis = 0; axis < 3; ++axis) box[axis] = (cells[axis] + 0.25) * parameters.real("cutoff");
  std::vector<double> position(3 * start[total]);
  const Random random(seed, jitter_stream);
#pragma omp parallel for if (start[total] > 100000)
  for (std::int64_t cell = 0; cell < total; ++cell) {
    const std::int64_t corner[3] = {cell % cells[0], cell / cells[0] % cells[1],
                                    cell / cells[0] / cells[1]};
    const std::int64_t side = side_of_cube_that_holds(start[cell + 1] - start[cell]);
    for (std::int64_t i = start[cell]; i < start[cell + 1]; ++i) {
      const auto place = place_in_cube(i - start[cell], side);
      const Random::Words words = random.words(i);
      for (int axis = 0; axis < 3; ++axis) {
        const double inside = (place[axis] + 0.5 + jitter * centred(words.v[axis])) / side;
        position[3 * i + axis] = (corner[axis] + inside) * box[axis] / cells[axis];
      }
    }
  }
  return {std::move(position), std::move(box)};
}

/// Shuffles the particles and moves each into a random copy of the box.
void scatter(Configuration& configuration, std::uint64_t seed) {
  const Random order(seed, order_stream);
  const Random images(seed, image_stream);
  double* position = configuration.position.data();
  for (auto i = static_cast<std::int64_t>(configuration.position.size() / 3) - 1; i >= 0; --i) {
    const std::int64_t other = order.below(static_cast<std::uint32_t>(i + 1), i);
    const Random::Words words = images.words(i);
    for (int axis = 0; axis < 3; ++axis) {
      std::swap(position[3 * i + axis], position[3 * other + axis]);
      position[3 * i + axis] += (Random::scale(words.v[axis], 3) - 1.0) * configuration.box[axis];
    }
  }
}

}  // namespace

double footprint(const Parameters& parameters) {
  if (parameters.text("layout") == "lattice") {
    return buffer_bytes(parameters.integer("n"), 0, parameters.precision());
  }
  const auto cells = requested_cells(parameters);
  const std::int64_t total = cells[0] * cells[1] * cells[2];
  const double mean = (parameters.integer("least") + parameters.integer("most")) / 2.0;
  const double crowd = parameters.integer("crowd");
  const double crowded = crowd > 0 ? divide_up(total, parameters.integer("crowd_every")) : 0;
  return buffer_bytes((total - crowded) * mean + crowded * crowd, total, parameters.precision());
}

void generate(Problem& problem) {
  const Parameters& parameters = problem.parameters;
  Configuration configuration = parameters.text("layout") == "lattice"
                                    ? lattice(parameters, problem.seed)
                                    : filled_cells(parameters, problem.seed);
  if (parameters.flag("scatter")) scatter(configuration, problem.seed);
  const auto n = static_cast<std::int64_t>(configuration.position.size() / 3);
  if (parameters.chosen_by_user("n") && parameters.integer("n") != n) {
    problem.notes.emplace_back(
        "layout=cells takes its size from cells, least and most, not from n");
    problem.parameters.set("n", concat(n));
  }
  const Type type = parameters.precision();
  problem.inputs["position"] = rounded_array(configuration.position, {n, 3}, type, "position");
  problem.inputs["box"] = rounded_array(configuration.box, {3}, type, "box");
}

}  // namespace parity::particles
