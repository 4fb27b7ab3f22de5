// The arithmetic of tuned's stage=cluster, on the blocks of 16 clusters and 8 features that a
// thread keeps in registers. A row's closenesses are added from first cluster to last, and the sum
// so far is rescaled at each block, since the block may hold a nearer centre. With one block, the
// iterations add pulls in that order, and only the last memberships come from closenesses.
//
// A row's share of the objective is nearest * (1 / sum), which equals the sum of u^2 d. In each
// span, row r goes to lane r mod 128 of a halving tree; the spans go through the same last tree as
// chunks.
#pragma once

#include "scenarios/fcm/clustering.hpp"
#include "scenarios/fcm/pulls.hpp"

namespace parity::fcm {

inline constexpr int quad = 4;
inline constexpr int block_quads = 4;
inline constexpr int block_clusters = block_quads * quad;
inline constexpr int block_features = 8;
/// The sums of one cluster: one for each feature, then that of the weights.
inline constexpr int block_columns = block_features + 1;
inline constexpr int chunk_lanes = 32;
/// The rows of a tile, and the threads that serve it: one a row, or one a quad and lane.
inline constexpr int tile_rows = block_quads * chunk_lanes;
static_assert(tile_rows == block_clusters * block_features, "a thread stages one coordinate");
/// The rows of a block that finds memberships: several tiles share the cost of starting it.
inline constexpr int span_rows = 4 * tile_rows;
/// Blocks of the sums on a multiprocessor: the most whose registers hold the moments.
template <class Real>
inline constexpr int resident_sums = sizeof(Real) == 4 ? 6 : 3;
template <class Real>
inline constexpr int resident_rows = sizeof(Real) == 4 ? 7 : 4;

template <class Real>
struct alignas(16) Quad {
  Real element[quad];
};

template <class Real, int count>
struct Quads {
  Quad<Real> quads[count];

  PARITY_FUNCTION Real& operator[](int i) { return quads[i / quad].element[i % quad]; }
  PARITY_FUNCTION Real operator[](int i) const { return quads[i / quad].element[i % quad]; }
};

template <class Real>
using Point = Quads<Real, block_features / quad>;
template <class Real>
using ClusterValues = Quads<Real, block_quads>;
/// For each feature, the coordinates of a block's centres.
template <class Real>
using CentreBlock = ClusterValues<Real>[block_features];

inline constexpr int slab_blocks = 8;
inline constexpr int slab_clusters = slab_blocks * block_clusters;
/// The centres that the search for the rows' scales stages at once.
template <class Real>
struct Slab {
  CentreBlock<Real> blocks[slab_blocks];
};

/// What turns a row's distances into memberships: u = closeness(nearest, d) * scale.
template <class Real>
struct alignas(2 * sizeof(Real)) RowScale {
  Real nearest;
  Real scale;
};

/// Where the sums of an iteration get their memberships.
enum class Source {
  one_block,   ///< one block holds all clusters and features, so the row's pulls are in registers
  full_block,  ///< the same with no cluster to spare, which saves a test for each
  quads,       ///< more clusters: several threads find a row's pulls, as quads.hpp says
  row_scales,  ///< too many or too far for pulls: an earlier kernel gave each row's scale
  stored,      ///< more features: an earlier kernel wrote the memberships
};

template <class Real>
Source source_for(const Problem& problem) {
  const Plan<Real> plan = plan_of<Real>(problem);
  if (plan.features > block_features) return Source::stored;
  const double magnitude = problem.array("magnitude").value(0);
  if (plan.clusters > most_pulls || magnitude > Pulls<Real>::most_magnitude) {
    return Source::row_scales;
  }
  if (plan.clusters == block_clusters) return Source::full_block;
  return plan.clusters > block_clusters ? Source::quads : Source::one_block;
}

/// The first `count` of a block of features, and zeros after them. A whole row has `features`.
template <class Real>
PARITY_FUNCTION Point<Real> load_features(const Real* source, int features, int count) {
  Point<Real> point{};
  if (features % quad == 0) {
    point.quads[0] = reinterpret_cast<const Quad<Real>*>(source)[0];
    if (count > quad) point.quads[1] = reinterpret_cast<const Quad<Real>*>(source)[1];
  } else {
    PARITY_UNROLL
    for (int f = 0; f < block_features; ++f) point[f] = f < count ? source[f] : 0;
  }
  return point;
}

/// Rows past the end repeat the last.
template <class Real>
PARITY_FUNCTION Point<Real> load_point(const Clustering<Real>& job, std::int64_t row,
                                       int first_feature) {
  const Real* source = job.points + smaller(row, job.rows - 1) * job.features + first_feature;
  return load_features(source, job.features, job.features - first_feature);
}

/// Adds a block of features to the distances of the quads that hold the first `count` clusters.
template <class Real>
PARITY_FUNCTION void add_squares(ClusterValues<Real>& distances, const Point<Real>& point,
                                 const CentreBlock<Real>& centres, int count) {
  PARITY_UNROLL
  for (int q = 0; q < block_quads; ++q) {
    if (q > 0 && q * quad >= count) break;
    PARITY_UNROLL
    for (int f = 0; f < block_features; ++f) {
      const Quad<Real> centre = centres[f].quads[q];
      PARITY_UNROLL
      for (int k = 0; k < quad; ++k) {
        Real& distance = distances.quads[q].element[k];
        distance = add_square(distance, point[f], centre.element[k]);
      }
    }
  }
}

/// Turns the same quads into pulls, and returns 1 / (the sum of the first `count`).
template <class Real>
PARITY_FUNCTION Real to_pulls(ClusterValues<Real>& values, int count) {
  Real sum = values[0] = pull_at(values[0]);
  PARITY_UNROLL
  for (int k = 1; k < block_clusters; ++k) {
    if (k % quad == 0 && k >= count) break;
    values[k] = pull_at(values[k]);
    if (k < count) sum += values[k];
  }
  const Real scale = 1 / sum;
  if (is_on_centre(scale)) {
    PARITY_UNROLL
    for (int k = 0; k < block_clusters; ++k) values[k] = pull_on_centre(values[k]);
  }
  return scale;
}

/// The least distance in the same quads. Clusters past `count` repeat the last one.
template <class Real>
PARITY_FUNCTION Real nearest_in(const ClusterValues<Real>& distances, int count) {
  Real nearest = distances[0];
  PARITY_UNROLL
  for (int k = 1; k < block_clusters; ++k) {
    if (k % quad == 0 && k >= count) break;
    nearest = smaller(nearest, distances[k]);
  }
  return nearest;
}

/// Turns the same quads into closenesses, and returns `sum` plus the first `count`.
template <class Real>
PARITY_FUNCTION Real to_closeness(ClusterValues<Real>& values, Real nearest, int count,
                                  Real sum = 0) {
  PARITY_UNROLL
  for (int k = 0; k < block_clusters; ++k) {
    if (k > 0 && k % quad == 0 && k >= count) break;
    values[k] = closeness(nearest, values[k]);
    if (k < count) sum += values[k];
  }
  return sum;
}

/// A row's least distance so far, and the sum of its closenesses to that.
template <class Real>
struct RowSum {
  Real nearest;
  Real sum;

  /// Takes in a block of distances, and leaves their closenesses in its place.
  PARITY_FUNCTION void add(ClusterValues<Real>& values, int count, bool is_first) {
    const Real nearest_here = nearest_in(values, count);
    const Real nearest_now = is_first ? nearest_here : smaller(nearest, nearest_here);
    const Real rescaled = is_first ? 0 : sum * closeness(nearest_now, nearest);
    nearest = nearest_now;
    sum = to_closeness(values, nearest, count, rescaled);
  }
  /// Takes in a slab, or its first `count` centres. Whole blocks need no test for each cluster.
  PARITY_FUNCTION void measure(const Point<Real>& point, const Slab<Real>& slab, int count,
                               bool is_first) {
    const auto take = [&](int block, int clusters) {
      ClusterValues<Real> values{};
      add_squares(values, point, slab.blocks[block], clusters);
      add(values, clusters, is_first && block == 0);
    };
    const int whole = smaller(count / block_clusters, slab_blocks);
    PARITY_NO_UNROLL
    for (int block = 0; block < whole; ++block) take(block, block_clusters);
    if (count < slab_clusters && count % block_clusters != 0) take(whole, count % block_clusters);
  }
  PARITY_FUNCTION RowScale<Real> finish() const { return {nearest, 1 / sum}; }
};

/// A row's closenesses to a block of centres, given its least distance to any. A whole block needs
/// no test for each quad.
template <class Real>
PARITY_FUNCTION ClusterValues<Real> closenesses(const Point<Real>& point,
                                                const CentreBlock<Real>& centres, Real nearest,
                                                int count) {
  const auto first = [&](int clusters) {
    ClusterValues<Real> values{};
    add_squares(values, point, centres, clusters);
    to_closeness(values, nearest, clusters);
    return values;
  };
  return count >= block_clusters ? first(block_clusters) : first(count);
}

/// For each cluster of a quad: the sums of weight * coordinate, then the sum of the weights.
template <class Real>
struct Moments {
  Real sum[quad][block_columns];

  /// The quad comes by value: through a reference to scratch it would be read number by number.
  PARITY_FUNCTION void add(Quad<Real> memberships, const Point<Real>& point) {
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) {
      const Real weight = memberships.element[k] * memberships.element[k];
      PARITY_UNROLL
      for (int q = 0; q < block_features / quad; ++q) {
        PARITY_VECTORISE
        for (int j = 0; j < quad; ++j) {
          sum[k][q * quad + j] = fused(weight, point.quads[q].element[j], sum[k][q * quad + j]);
        }
      }
      sum[k][block_features] += weight;
    }
  }
};

/// What a tile keeps in shared memory or scratch.
template <class Real>
struct Staged {
  CentreBlock<Real> centres;
  union {
    // Two quads of padding let a warp take 16 clusters of two rows from 32 different banks.
    Quad<Real> memberships[block_quads][tile_rows + 2];
    Real sums[block_clusters][block_columns];
  };
  union {
    Quad<Real> points[block_features / quad][tile_rows];
    Real lanes[block_quads * block_columns][chunk_lanes + 1];
    Real objectives[tile_rows];
  };
};

}  // namespace parity::fcm
