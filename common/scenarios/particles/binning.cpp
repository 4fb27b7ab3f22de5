#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "parity/system.hpp"
#include "scenarios/particles/host.hpp"

namespace parity::particles {
namespace {

/// Whether a * b < c * d, exactly: the fused operations give each product's rounding error.
bool product_below(double a, double b, double c, double d) {
  const double left = a * b;
  const double right = c * d;
  return left != right ? left < right : std::fma(a, b, -left) < std::fma(c, d, -right);
}

/// floor(a * b / c), exactly. Particles two cells apart are then never nearer than the cutoff,
/// even after rounding.
int floor_of_ratio(double a, double b, double c) {
  const int guess = static_cast<int>(a * b / c);
  if (product_below(a, b, guess, c)) return guess - 1;
  return product_below(a, b, guess + 1, c) ? guess : guess + 1;
}

template <class Real>
Real wrapped(Real x, Real box) {
  if (x >= 0 && x < box) return x;
  Real rest = std::fmod(x, box);
  if (rest < 0) rest += box;
  return rest < box ? rest : 0;
}

template <class Real>
std::vector<int> count_cells(const Real* box, Real cutoff) {
  double total = 1;
  for (int axis = 0; axis < 3; ++axis) {
    total *= std::max(1.0, std::floor(static_cast<double>(box[axis]) / cutoff));
  }
  if (total > most_cells) {
    refuse("a box of ", box[0], " x ", box[1], " x ", box[2], " with cutoff=", cutoff, " has ",
           total, " cells; the most is ", most_cells);
  }
  std::vector<int> cells(3);
  for (int axis = 0; axis < 3; ++axis) {
    cells[axis] = std::max(1, floor_of_ratio(box[axis], 1, cutoff));
  }
  return cells;
}

template <class Real>
void sort_by_cell(Problem& problem) {
  const std::int64_t n = problem.array("placed").extent(0);
  const Real* position = problem.array("placed").data<Real>();
  const Real* box = problem.array("sides").data<Real>();
  const std::vector<int> cells =
      count_cells(box, static_cast<Real>(problem.parameters.real("cutoff")));
  const int total = cells[0] * cells[1] * cells[2];
  require_host_memory(buffer_bytes(n, 2.0 * total, type_of<Real>()),
                      concat("binning ", n, " particles into ", total, " cells"));
  const auto derive = [&](const char* name, auto element, const Shape& shape) {
    using T = decltype(element);
    return (problem.derived[name] = Array::of<T>(shape)).template data<T>();
  };
  problem.derived["cells"] = Array::from(cells);
  int* start = derive("start", 0, {total + 1});
  int* origin = derive("origin", 0, {n});
  int* cell = derive("cell", 0, {n});
  Real* sorted = derive("sorted", Real{}, {n, 3});

  std::vector<int> home(n, 0);
#pragma omp parallel for if (n > 100000)
  for (std::int64_t i = 0; i < n; ++i) {
    for (int axis = 2; axis >= 0; --axis) {
      const Real x = wrapped(position[3 * i + axis], box[axis]);
      home[i] = home[i] * cells[axis] + floor_of_ratio(x, cells[axis], box[axis]);
    }
  }

  // Filling each cell from its end, last particle first, is stable and leaves the starts behind.
  std::fill_n(start, total + 1, 0);
  for (const int index : home) ++start[index];
  std::partial_sum(start, start + total + 1, start);
  for (std::int64_t i = n - 1; i >= 0; --i) origin[--start[home[i]]] = static_cast<int>(i);

#pragma omp parallel for if (n > 100000)
  for (std::int64_t i = 0; i < n; ++i) {
    const std::int64_t source = origin[i];
    cell[i] = home[source];
    for (int axis = 0; axis < 3; ++axis) {
      sorted[3 * i + axis] = wrapped(position[3 * source + axis], box[axis]);
    }
  }
}

/// The particles in a cell and in those that touch it.
int adjacent_population(const Grid<double>& grid, const int* start, int cell) {
  const Vector<int> place = grid.place(cell);
  int population = 0;
  for (int kz = 0; kz < adjacent_count(grid.cells.z); ++kz) {
    for (int ky = 0; ky < adjacent_count(grid.cells.y); ++ky) {
      for (int kx = 0; kx < adjacent_count(grid.cells.x); ++kx) {
        const int other = grid.index(adjacent(place.x, kx, grid.cells.x).cell,
                                     adjacent(place.y, ky, grid.cells.y).cell,
                                     adjacent(place.z, kz, grid.cells.z).cell);
        population += start[other + 1] - start[other];
      }
    }
  }
  return population;
}

/// Cuts the sorted particles into tiles, and returns the pairs that `bin` promises.
double cut_tiles(Problem& problem) {
  const Parameters& parameters = problem.parameters;
  const bool own_cell = within_cell(parameters);
  const int* cells = problem.array("cells").data<int>();
  const int* start = problem.array("start").data<int>();
  const int* cell = problem.array("cell").data<int>();
  const auto n = static_cast<int>(problem.array("cell").size());
  const Grid<double> grid{{cells[0], cells[1], cells[2]}, {}, 0};
  const auto size = static_cast<int>(
      parameters.is_auto("threads")
          ? tuned_tile_size
          : std::min<std::int64_t>(parameters.integer("threads"), tuned_tile_size));

  // Tiles are grouped by the logarithm of their longest loop, so that the slowest start first.
  std::array<std::vector<int>, 16> by_length;
  double pairs = 0;
  for (int begin = 0, end = 0; begin < n; begin = end) {
    end = std::min(begin + size, n);
    int longest = 1;
    for (int from = begin, to = 0; from < end; from = to) {
      const int index = cell[from];
      const int candidates =
          own_cell ? start[index + 1] - start[index] : adjacent_population(grid, start, index);
      to = std::min(start[index + 1], end);
      pairs += (to - from) * (candidates - 1.0);
      longest = std::max(longest, candidates);
    }
    std::vector<int>& tiles = by_length.at(std::ilogb(longest) / 2);
    tiles.insert(tiles.end(), {begin, end});
  }

  std::vector<int> tiles;
  for (auto group = by_length.rbegin(); group != by_length.rend(); ++group) {
    tiles.insert(tiles.end(), group->begin(), group->end());
  }
  problem.derived["tile"] = Array::from(tiles, {static_cast<std::int64_t>(tiles.size() / 2), 2});
  return pairs;
}

}  // namespace

double bin(Problem& problem) {
  if (problem.parameters.precision() == Type::f64) {
    sort_by_cell<double>(problem);
  } else {
    sort_by_cell<float>(problem);
  }
  return cut_tiles(problem);
}

int direct_threads(const Problem& problem) {
  constexpr int warp = 32;
  const Parameters& parameters = problem.parameters;
  if (!parameters.is_auto("threads")) return static_cast<int>(parameters.integer("threads"));
  const Array& starts = problem.array("start");
  const int* start = starts.data<int>();
  int fullest = 1;
  for (std::int64_t cell = 0; cell + 1 < starts.size(); ++cell) {
    fullest = std::max(fullest, start[cell + 1] - start[cell]);
  }
  return std::min(divide_up(fullest, warp) * warp, direct_most_threads);
}

}  // namespace parity::particles
