// A genetic algorithm for the quadratic assignment problem: find the permutation p with the least
// sum over i and j of flow[i][j] * distance[p[i]][p[j]].
// All arithmetic is on integers that cannot overflow, so the order of a sum is free and both
// variants give the same bytes. Where there is a tie, the lowest index wins.
#pragma once

#include <cstdint>

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::qap {

using Gene = std::uint8_t;
using Cost = std::int64_t;

inline constexpr int most_genes = 256;
inline constexpr Cost not_evaluated = -1;

/// The streams of the counter-based generator.
enum Stream : std::uint32_t {
  flow_stream,
  distance_stream,
  population_stream,
  child_stream,
  cost_stream,
  mate_stream,
  position_stream,
  mutation_stream,
  search_stream,
};

/// A child replaces its parent if it has been evaluated and costs strictly less.
PARITY_FUNCTION bool child_wins(Cost child_cost, Cost cost) {
  return child_cost != not_evaluated && child_cost < cost;
}

/// Steps of (n, 1) read a row-major matrix, and steps of (1, n) its transpose.
struct Matrix {
  const std::int32_t* entry;
  int row_step;
  int column_step;

  PARITY_FUNCTION std::int32_t operator()(int row, int column) const {
    return entry[row * row_step + column * column_step];
  }
};

struct Instance {
  Matrix flow;
  Matrix distance;
  Matrix flow_transposed;
  Matrix distance_transposed;
};

/// The change in cost if places r and s of p exchange their genes.
PARITY_FUNCTION Cost exchange_change(const Instance& instance, const Gene* p, int n, int r, int s) {
  const auto& [a, b, at, bt] = instance;
  const int pr = p[r];
  const int ps = p[s];
  Cost change = Cost{a(r, r) - a(s, s)} * (b(ps, ps) - b(pr, pr)) +
                Cost{a(r, s) - a(s, r)} * (b(ps, pr) - b(pr, ps));
  for (int k = 0; k < n; ++k) {
    const int pk = p[k];
    const Cost both = Cost{a(k, r) - a(k, s)} * (b(pk, ps) - b(pk, pr)) +
                      Cost{at(k, r) - at(k, s)} * (bt(pk, ps) - bt(pk, pr));
    change += k == r || k == s ? 0 : both;
  }
  return change;
}

PARITY_FUNCTION void exchange(Gene* p, int r, int s) {
  const Gene held = p[r];
  p[r] = p[s];
  p[s] = held;
}

Scenario scenario();

Launch cuda_direct(Workspace& workspace);
Launch cuda_tuned(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);
Launch kokkos_tuned(Workspace& workspace);

}  // namespace parity::qap
