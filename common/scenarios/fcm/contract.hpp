// Fuzzy c-means with m = 2: u[t][k] = 1 / (sum over i of d[t][k] / d[t][i]).
//
// Membership, direct: that sum from i = 0 upward. A zero distance gets 1 / (the row's zeros).
// Membership, tuned: w[k] = closeness(the row's least distance, d[k]) and u[k] = w[k] * (1 / sum
// of w). rows.hpp gives the order of the sum for stage=membership, blocks.hpp for stage=cluster.
// Where its `source_for` says so, w is a pull instead: see pulls.hpp.
//
// A distance adds its features from first to last with `add_square`. An iteration moves centre k
// to (sum of u^2 x) / (sum of u^2), or leaves it if it has no weight. Sums over rows are taken in
// chunks of `chunk_rows`. Within a chunk, row r goes to lane r mod 16 (direct) or r mod 32 (tuned),
// and a lane adds its rows in rising order; direct adds the lanes as a halving tree, tuned from
// first to last. Chunk c then goes to lane c mod `tree_lanes` of a last halving tree. For 17 to
// 1,024 clusters, tuned has the chunks and lanes of quads.hpp.
#pragma once

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::fcm {

inline constexpr int direct_side = 16;  ///< direct's blocks are square
inline constexpr int chunk_rows = 2048;
inline constexpr int tree_lanes = 256;

/// The nearest distance over this one. It lies in [0, 1], so no sum of these overflows, and
/// 0 / 0 gives 1, so that zero distances share a row equally.
template <class Real>
PARITY_FUNCTION Real closeness(Real nearest, Real distance) {
  const Real ratio = std::fabs(nearest / distance);
  return ratio < 1 ? ratio : 1;
}

template <class Number>
PARITY_FUNCTION Number smaller(Number a, Number b) {
  return a < b ? a : b;
}

/// One feature's term of a squared distance.
template <class Real>
PARITY_FUNCTION Real add_square(Real sum, Real coordinate, Real centre) {
  const Real difference = coordinate - centre;
  return fused(difference, difference, sum);
}

/// The sizes of a clustering, and its stopping rule.
template <class Real>
struct Plan {
  std::int64_t rows;
  int features;
  int clusters;
  int chunks;
  int iterations;
  Real threshold;  ///< a centre's coordinate that changes by more has moved

  /// One sum for each feature, then the sum of the weights, by cluster and chunk.
  std::int64_t partial_sums() const { return std::int64_t{clusters} * (features + 1) * chunks; }
};

template <class Real>
Plan<Real> plan_of(const Problem& problem) {
  const Array& points = problem.array("points");
  return {points.extent(0),
          static_cast<int>(points.extent(1)),
          static_cast<int>(problem.parameters.integer("clusters")),
          static_cast<int>(divide_up<std::int64_t>(points.extent(0), chunk_rows)),
          static_cast<int>(problem.parameters.integer("iterations")),
          static_cast<Real>(problem.array("threshold").value(0))};
}

inline bool is_clustering(const Parameters& parameters) {
  return parameters.text("stage") == "cluster";
}

Scenario scenario();
void generate(Problem& problem);
void read(Problem& problem, const std::vector<std::string>& paths);
void define(Problem& problem);
Reference reference(const Problem& problem);
Reference audit(const Problem& problem, const Arrays& outputs);

Launch cuda_direct(Workspace& workspace);
Launch cuda_tuned(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);
Launch kokkos_tuned(Workspace& workspace);

}  // namespace parity::fcm
