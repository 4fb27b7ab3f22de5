// The layout and arithmetic of tuned's stage=cluster for 17 to 1,024 clusters of up to 8 features.
// A thread keeps a quad of centres and their sums in registers: thread q of `quads` has clusters q,
// q + quads, and so on. One thread for each quad makes a lane. Rows come in batches, of which each
// lane takes `steps` neighbours.
//
// A row's sum adds each quad's pulls in order, then quad q to part q mod `parts`, and then the
// parts in order. A lane adds its rows in rising order, and a chunk its lanes. Chunk c goes to lane
// c mod `move_lanes`, and those are added in order too.
//
// A row's share of the objective is (1 / its sum) / `stretch`. Row r of a chunk goes to lane
// r mod `batch_rows` of a halving tree, and the chunks go through the last tree.
#pragma once

#include <algorithm>

#include "scenarios/fcm/blocks.hpp"

namespace parity::fcm {

inline constexpr int quad_threads = 256;
static_assert(quad_threads * quad == most_pulls);
inline constexpr int move_lanes = quad_threads / block_columns;
/// Blocks of the move on a multiprocessor: enough that 512 clusters start at once.
inline constexpr int resident_moves = 4;
/// Blocks on a multiprocessor: the most whose registers hold a quad's centres and sums.
template <class Real>
inline constexpr int resident_quads = sizeof(Real) == 4 ? 2 : 1;

struct QuadPlace {
  int lane;
  int cluster;    ///< the first of the thread's quad
  int part_lane;  ///< the lane for which it adds a part of a row's sum
};

/// It follows from the sizes alone, since it is part of the order of arithmetic.
template <class Real>
struct QuadShape {
  static constexpr int steps = Pack<Real>::size;
  static constexpr int most_lanes = quad_threads / (block_quads + 1);
  static constexpr int most_part_quads = 16;
  /// Chunks come in rounds that fill 132 multiprocessors, and a lane takes at most 512 rows of one.
  static constexpr int round_chunks = 264;
  static constexpr int most_batches = 512 / steps;
  static constexpr int least_chunk_rows = 64;

  explicit QuadShape(const Plan<Real>& plan)
      : quads(divide_up(plan.clusters, quad)),
        lanes(quad_threads / quads),
        parts(divide_up(quads, most_part_quads)),
        batch_rows(lanes * steps) {
    const auto batches = std::max<std::int64_t>(1, divide_up<std::int64_t>(plan.rows, batch_rows));
    const auto rounds = divide_up<std::int64_t>(batches, std::int64_t{round_chunks} * most_batches);
    const auto even_share = static_cast<int>(divide_up(batches, rounds * round_chunks));
    chunk_rows = std::max(even_share, divide_up(least_chunk_rows, batch_rows)) * batch_rows;
    chunks = static_cast<int>(divide_up<std::int64_t>(plan.rows, chunk_rows));
  }

  PARITY_FUNCTION QuadPlace place_of(int thread) const {
    return {thread / quads, thread % quads, thread / steps / parts};
  }

  int quads;
  int lanes;
  int parts;
  int batch_rows;
  int chunk_rows;
  int chunks;
};

/// The sum of every `stride`-th of `count` numbers, with several loads in flight.
template <int in_flight, class Real>
PARITY_FUNCTION Real add_strided(const Real* numbers, int count, int stride) {
  Real sum = 0;
  PARITY_NO_UNROLL
  for (int first = 0; first < count; first += in_flight * stride) {
    Real loaded[in_flight];
    PARITY_UNROLL
    for (int i = 0; i < in_flight; ++i) {
      loaded[i] = first + i * stride < count ? numbers[first + i * stride] : 0;
    }
    PARITY_UNROLL
    for (const Real number : loaded) sum += number;
  }
  return sum;
}

/// A quad that reaches past the last cluster has centres of zeros, which the rows' sums leave out.
template <class Real>
struct QuadCentres {
  Point<Real> centre[quad];
  Real counts[quad];  ///< 1 or 0

  QuadCentres() = default;
  PARITY_FUNCTION QuadCentres(const Clustering<Real>& job, int first_cluster, int quads) {
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) {
      const int cluster = first_cluster + k * quads;
      const Real* source = job.centres + smaller(cluster, job.clusters - 1) * job.features;
      centre[k] = load_features(source, job.features, job.features);
      counts[k] = cluster < job.clusters ? 1 : 0;
    }
    // A first use in the loop over batches would wait there for the next points' loads too.
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) {
      PARITY_UNROLL
      for (int f = 0; f < block_features; ++f) centre[k][f] *= counts[k];
    }
  }

  /// Finds the pulls on a point, and returns their sum.
  PARITY_FUNCTION Real pull(const Point<Real>& point, Quad<Real>& pulls) const {
    Quad<Real> distances{};
    PARITY_UNROLL
    for (int f = 0; f < block_features; ++f) {
      PARITY_UNROLL
      for (int k = 0; k < quad; ++k) {
        distances.element[k] = add_square(distances.element[k], point[f], centre[k][f]);
      }
    }
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) pulls.element[k] = pull_at(distances.element[k]);
    Real sum = pulls.element[0];
    PARITY_UNROLL
    for (int k = 1; k < quad; ++k) sum = fused(pulls.element[k], counts[k], sum);
    return sum;
  }
};

/// Turns the pulls on a lane's rows into memberships.
template <class Real, int steps>
PARITY_FUNCTION void to_memberships(Quad<Real> (&pulls)[steps], Pack<Real> scales) {
  Real least = scales.element[0];
  PARITY_UNROLL
  for (int step = 1; step < steps; ++step) least = std::fmin(least, scales.element[step]);
  if (is_on_centre(least)) {
    PARITY_UNROLL
    for (int step = 0; step < steps; ++step) {
      PARITY_UNROLL
      for (Real& pull : pulls[step].element) {
        if (is_on_centre(scales.element[step])) pull = pull_on_centre(pull);
      }
    }
  }
  PARITY_UNROLL
  for (int step = 0; step < steps; ++step) {
    PARITY_UNROLL
    for (Real& pull : pulls[step].element) pull *= scales.element[step];
  }
}

/// What a batch of rows keeps in shared memory or scratch.
template <class Real>
struct Batch {
  using Shape = QuadShape<Real>;
  static constexpr int steps = Shape::steps;

  /// This batch's and the next's. Room for 8k + 2 lanes spreads a lane's rows over the banks.
  Quad<Real> points[2][block_features / quad][steps][divide_up(Shape::most_lanes, 8) * 8 + 2];
  Real sums[quad_threads * steps];  ///< of each thread's pulls on each of its rows
  Real scales[Shape::most_lanes * steps];

  PARITY_FUNCTION Point<Real> point(int side, int lane, int step) const {
    return {{points[side][0][step][lane], points[side][1][step][lane]}};
  }
  PARITY_FUNCTION void set_point(int side, int row, const Point<Real>& point) {
    points[side][0][row % steps][row / steps] = point.quads[0];
    points[side][1][row % steps][row / steps] = point.quads[1];
  }
  PARITY_FUNCTION void set_sums(int thread, Pack<Real> own) {
    reinterpret_cast<Pack<Real>*>(sums)[thread] = own;
  }
  PARITY_FUNCTION Pack<Real> scales_of(int lane) const {
    return reinterpret_cast<const Pack<Real>*>(scales)[lane];
  }
  /// Each of `lane`'s parts has a thread for each row, and takes the place of its first quad.
  PARITY_FUNCTION void add_part(const Shape& shape, int lane, int thread) {
    const int first = lane * (shape.quads - shape.parts) * steps + thread;
    const int end = (lane + 1) * shape.quads * steps;
    sums[first] = add_strided<8>(sums + first, end - first, shape.parts * steps);
  }
  PARITY_FUNCTION Real row_sum(const Shape& shape, int row) const {
    const int terms = shape.parts > 1 ? shape.parts : shape.quads;
    return add_strided<6>(sums + row / steps * shape.quads * steps + row % steps, terms * steps,
                          steps);
  }
};

template <class Real>
union QuadStaged {
  Batch<Real> batch;
  Real lanes[quad_threads * block_columns];
};

template <class Real>
PARITY_FUNCTION void store_quad(const Clustering<Real>& job, std::int64_t row,
                                const QuadPlace& place, int quads, const Quad<Real>& memberships) {
  Real* stored = job.membership + row * job.clusters + place.cluster;
  PARITY_UNROLL
  for (int k = 0; k < quad; ++k) {
    if (place.cluster + k * quads < job.clusters) stored[k * quads] = memberships.element[k];
  }
}

/// Adds and stores a thread's share of the `lanes`' sums for the k-th cluster of each quad.
template <class Real>
PARITY_FUNCTION void store_lanes(const Clustering<Real>& job, const QuadShape<Real>& shape,
                                 const Real* lanes, int chunk, int k, int thread) {
  const int slots = shape.quads * block_columns;
  const int used = smaller(slots, job.clusters * block_columns - k * slots);
  Real* stored = job.partials + std::int64_t{chunk} * job.clusters * block_columns + k * slots;
  PARITY_NO_UNROLL
  for (int slot = thread; slot < used; slot += quad_threads) {
    stored[slot] = add_strided<8>(lanes + slot, shape.lanes * slots, slots);
  }
}

/// The sum of one column of a cluster's partial sums, over the chunks of one of `move_lanes`.
template <class Real>
PARITY_FUNCTION Real add_chunks(const Clustering<Real>& job, int cluster, int thread) {
  constexpr int in_flight = divide_up(QuadShape<Real>::round_chunks, move_lanes);
  const Real* column = job.partials + cluster * block_columns + thread % block_columns;
  Real sum = 0;
  for (int first = thread / block_columns; first < job.chunks; first += in_flight * move_lanes) {
    Real loaded[in_flight];
    PARITY_UNROLL
    for (int i = 0; i < in_flight; ++i) {
      const std::int64_t chunk = first + i * move_lanes;
      loaded[i] = chunk < job.chunks ? column[chunk * job.clusters * block_columns] : 0;
    }
    PARITY_UNROLL
    for (const Real partial : loaded) sum += partial;
  }
  return sum;
}

template <class Real>
PARITY_FUNCTION Real add_move_lanes(const Real* lanes, int column) {
  Real sum = 0;
  PARITY_UNROLL
  for (int lane = 0; lane < move_lanes; ++lane) sum += lanes[lane * block_columns + column];
  return sum;
}

/// The clustering with this shape's chunks. Its partial sums are chunks x clusters x 9.
template <class Real>
Clustering<Real> in_quads(Workspace& workspace, const QuadShape<Real>& shape) {
  Plan<Real> plan = plan_of<Real>(workspace.problem());
  plan.chunks = shape.chunks;
  return {workspace, plan, std::int64_t{plan.chunks} * plan.clusters * block_columns};
}

}  // namespace parity::fcm
