// The textbook formulas in long double, over linked lists of cells. It uses neither the binning nor
// the arithmetic of the kernels, but starts from the same images of a tilted or open box.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "scenarios/input/numbers.hpp"
#include "scenarios/particles/contract.hpp"

namespace parity::particles {
namespace {

using Wide = long double;

/// floor(a * b / c) for a, b >= 0. Next to a whole number, the products' errors decide.
int whole_part(Wide a, Wide b, Wide c) {
  const Wide ratio = a * b / c;
  const Wide nearest = std::round(static_cast<double>(ratio));
  if (std::abs(ratio - nearest) > 1e-6L) return static_cast<int>(nearest) - (ratio < nearest);
  const Wide product = nearest * c;
  const bool below = std::fma(a, b, -product) < std::fma(nearest, c, -product);
  return static_cast<int>(nearest) - below;
}

/// The wrapped particles, and each cell's list of them.
template <class Real>
struct System {
  explicit System(const Problem& problem)
      : position(problem.array("placed").data<Real>()),
        box(problem.array("sides").data<Real>()),
        cutoff(static_cast<Real>(problem.parameters.real("cutoff"))),
        own_cell(within_cell(problem.parameters)),
        next(problem.array("placed").extent(0)) {
    for (int axis = 0; axis < 3; ++axis)
      cells[axis] = std::max(1, whole_part(box[axis], 1, cutoff));
    const auto n = static_cast<int>(next.size());
#pragma omp parallel for if (n > 100000)
    for (int i = 0; i < n; ++i) next[i] = cell_of(i, {0, 0, 0});
    head.assign(cells[0] * cells[1] * cells[2], -1);
    std::vector<int> population(head.size(), 0);
    for (int i = 0; i < n; ++i) {
      fullest = std::max(fullest, ++population[next[i]]);
      next[i] = std::exchange(head[next[i]], i);
    }
  }

  Wide coordinate(std::int64_t i, int axis) const {
    Real x = position[3 * i + axis];
    if (x < 0 || x >= box[axis]) x = std::fmod(x, box[axis]);
    if (x < 0) x += box[axis];
    return x == box[axis] ? 0 : x;
  }

  /// The cell that lies `offset` away from particle i's.
  int cell_of(std::int64_t i, const std::array<int, 3>& offset) const {
    int cell = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int along = whole_part(coordinate(i, axis), cells[axis], box[axis]) + offset[axis];
      cell = cell * cells[axis] + (along + cells[axis]) % cells[axis];
    }
    return cell;
  }

  std::set<int> cells_to_search(std::int64_t i) const {
    if (own_cell) return {cell_of(i, {0, 0, 0})};
    std::set<int> found;
    for (int k = 0; k < 27; ++k) found.insert(cell_of(i, {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}));
    return found;
  }

  const Real* position;
  const Real* box;
  Wide cutoff;
  bool own_cell;
  std::array<int, 3> cells{};
  std::vector<int> head;
  std::vector<int> next;
  int fullest = 1;
};

struct Total {
  Wide value = 0;
  Wide magnitude = 0;  ///< of the terms, with repulsion and attraction counted apart
  Wide doubt = 0;      ///< terms that a comparison in working precision may drop or reverse

  void add(Wide repulsion, Wide attraction, int doubts) {
    value += repulsion - attraction;
    magnitude += std::abs(repulsion) + std::abs(attraction);
    doubt += doubts * std::abs(repulsion - attraction);
  }
};

struct Totals {
  std::array<Total, 3> force;
  Total energy;
  Total virial;
  Total partners;
  bool overflows = false;
};

template <class Real>
Totals totals_of(const System<Real>& system, std::int64_t i) {
  // The squared distance passes through five roundings, and the squared cutoff through one.
  const Wide margin = rounding_bound(type_of<Real>(), 7);
  const Wide cutoff2 = system.cutoff * system.cutoff;
  Totals totals;
  for (const int cell : system.cells_to_search(i)) {
    for (int j = system.head[cell]; j >= 0; j = system.next[j]) {
      if (j == i) continue;
      Wide d[3];
      bool at_half_box[3] = {};
      for (int axis = 0; axis < 3; ++axis) {
        const Wide own = system.coordinate(i, axis);
        const Wide other = system.coordinate(j, axis);
        const Wide box = system.box[axis];
        d[axis] = own - other;
        if (system.own_cell) continue;
        at_half_box[axis] = std::abs(std::abs(d[axis]) - box / 2) <= margin * box;
        if (std::abs(d[axis]) > box / 2)
          d[axis] = own > other ? own - box - other : box - other + own;
      }
      const Wide r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      if (!system.own_cell && r2 > cutoff2 * (1 + margin)) continue;
      const int at_cutoff = !system.own_cell && r2 >= cutoff2 * (1 - margin) ? 1 : 0;

      const Wide r6 = r2 * r2 * r2;
      const Wide r12 = r6 * r6;
      totals.partners.add(1, 0, at_cutoff);
      totals.overflows = totals.overflows || r12 * r2 * std::numeric_limits<Real>::max() < 1e3L;
      if (totals.overflows) continue;
      totals.energy.add(2 / r12, 2 / r6, at_cutoff);
      totals.virial.add(24 / r12, 12 / r6, at_cutoff);
      for (int axis = 0; axis < 3; ++axis) {
        totals.force[axis].add(48 * d[axis] / (r12 * r2), 24 * d[axis] / (r6 * r2),
                               at_half_box[axis] ? 2 : at_cutoff);
      }
    }
  }
  return totals;
}

template <class Real>
Reference reference_in(const Problem& problem) {
  constexpr Type type = type_of<Real>();
  constexpr std::int64_t most_pairs = 1 << 25;
  // 1 / r^2 carries at most 10 roundings, and its seventh power 70. The products on the way add 6,
  // the factor r^2 of the virial 5, and the constant factors and this reference 2.
  constexpr int term_roundings = 83;

  const System<Real> system(problem);
  const std::int64_t most_checked = std::clamp<std::int64_t>(
      most_pairs / system.fullest / (system.own_cell ? 1 : 27), 16, 1 << 14);
  const std::vector<std::int64_t> sample =
      sample_indices(problem.array("position").extent(0), most_checked, problem.seed);
  std::vector<Totals> all(sample.size());
#pragma omp parallel for if (sample.size() > 2000 || system.fullest > 2000)
  for (std::size_t k = 0; k < sample.size(); ++k) all[k] = totals_of(system, sample[k]);

  Reference expected{{"force", {}}, {"energy", {}}, {"virial", {}}, {"partners", {}}};
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const Totals& totals = all[k];
    const Wide terms = totals.partners.value;
    expected["partners"].push_back({sample[k], terms, totals.partners.doubt});
    // A pair so close that r^-14 overflows leaves no finite answer to check.
    if (totals.overflows) continue;
    const Wide relative = rounding_bound(type, term_roundings + terms);
    const auto expect = [&](const char* name, std::int64_t index, const Total& total) {
      const Wide underflow = 48 * terms * smallest_subnormal(type);
      expected[name].push_back(
          {index, total.value, relative * total.magnitude + total.doubt + underflow});
    };
    expect("energy", sample[k], totals.energy);
    expect("virial", sample[k], totals.virial);
    for (int axis = 0; axis < 3; ++axis) expect("force", 3 * sample[k] + axis, totals.force[axis]);
  }
  return expected;
}

}  // namespace

Reference reference(const Problem& problem) {
  return problem.parameters.precision() == Type::f64 ? reference_in<double>(problem)
                                                     : reference_in<float>(problem);
}

}  // namespace parity::particles
