// The arithmetic of tuned's stage=cluster for many rows of one whole block in f32. A thread is one
// of a chunk's 32 lanes, with all 144 sums in registers. The bytes are those of blocks.hpp.
#pragma once

#include "scenarios/fcm/blocks.hpp"

namespace parity::fcm {

inline constexpr int lane_sums = block_clusters * block_columns;
/// Rows that share each load of a centre. More would not fit the registers.
inline constexpr int thread_rows = 2;
inline constexpr int step_rows = thread_rows * chunk_lanes;

inline int schedulers_of(const Workspace& workspace) { return 4 * workspace.multiprocessors(); }

/// Whether to take this route. It gives each chunk a single warp, so it is the faster only if the
/// chunks keep most of the GPU's schedulers busy to the end.
inline bool sums_by_lanes(const Workspace& workspace) {
  const Parameters& parameters = workspace.parameters();
  if (!is_clustering(parameters) || parameters.precision() != Type::f32) return false;
  const Plan<float> plan = plan_of<float>(workspace.problem());
  if (plan.features != block_features) return false;
  if (source_for<float>(workspace.problem()) != Source::full_block) return false;
  if (!parameters.is_auto("threads")) return parameters.text("threads") == "32";

  constexpr double least_fill = 0.75;
  const int schedulers = schedulers_of(workspace);
  if (schedulers == 0) return false;
  return plan.chunks > least_fill * divide_up(plan.chunks, schedulers) * schedulers;
}

PARITY_FUNCTION Point<float> point_at(const Clustering<float>& job, std::int64_t row) {
  return reinterpret_cast<const Point<float>*>(job.points)[row];
}

/// `add_squares` for the rows of a step.
PARITY_FUNCTION void measure_step(ClusterValues<float> (&distances)[thread_rows],
                                  const Point<float> (&points)[thread_rows],
                                  const CentreBlock<float>& centres) {
  PARITY_UNROLL
  for (int q = 0; q < block_quads; ++q) {
    PARITY_UNROLL
    for (int f = 0; f < block_features; ++f) {
      const Quad<float> centre = centres[f].quads[q];
      PARITY_UNROLL
      for (int k = 0; k < quad; ++k) {
        PARITY_UNROLL
        for (int r = 0; r < thread_rows; ++r) {
          float& distance = distances[r].quads[q].element[k];
          distance = add_square(f == 0 ? 0.0F : distance, points[r][f], centre.element[k]);
        }
      }
    }
  }
}

/// Only a point that is all but on a centre has a larger sum of bare pulls.
inline constexpr float largest_bare_sum = 0x1p100F;

/// Turns distances into pulls without their stretch, and returns the sum. The stretch is a power of
/// two that cancels in a membership, so below `largest_bare_sum` this changes no bit.
PARITY_FUNCTION float to_bare_pulls(ClusterValues<float>& values) {
  float sum = values[0] = reciprocal(values[0]);
  PARITY_UNROLL
  for (int k = 1; k < block_clusters; ++k) sum += values[k] = reciprocal(values[k]);
  return sum;
}

struct LaneSums {
  Moments<float> moments[block_quads];

  PARITY_FUNCTION void add(ClusterValues<float> pulls, float scale, const Point<float>& point) {
    PARITY_UNROLL
    for (int k = 0; k < block_clusters; ++k) pulls[k] *= scale;
    PARITY_UNROLL
    for (int q = 0; q < block_quads; ++q) moments[q].add(pulls.quads[q], point);
  }

  /// Returns false, and spoils the sums, if a point is all but on a centre.
  PARITY_FUNCTION bool add_step(const Point<float> (&points)[thread_rows],
                                const CentreBlock<float>& centres) {
    ClusterValues<float> values[thread_rows]{};
    measure_step(values, points, centres);
    bool in_range = true;
    PARITY_UNROLL
    for (int r = 0; r < thread_rows; ++r) {
      const float sum = to_bare_pulls(values[r]);
      in_range = in_range && sum < largest_bare_sum;
      add(values[r], 1 / sum, points[r]);
    }
    return in_range;
  }

  PARITY_FUNCTION void add_row(const Point<float>& point, const CentreBlock<float>& centres) {
    ClusterValues<float> values{};
    add_squares(values, point, centres, block_clusters);
    const float scale = to_pulls(values, block_clusters);
    add(values, scale, point);
  }
};

/// The sums of all of a chunk's lanes.
class ChunkSums {
 public:
  PARITY_FUNCTION void set(int lane, const LaneSums& sums) {
    PARITY_UNROLL
    for (int i = 0; i < lane_sums; ++i) {
      const int k = i / block_columns;
      lanes_[i][lane] = sums.moments[k / quad].sum[k % quad][i % block_columns];
    }
  }

  /// Adds the lanes of one sum, from first to last.
  PARITY_FUNCTION float total(int i) const {
    float sum = 0;
    PARITY_UNROLL
    for (int q = 0; q < chunk_lanes / quad; ++q) {
      const Quad<float> four = lanes_[i].quads[q];
      PARITY_UNROLL
      for (const float term : four.element) sum += term;
    }
    return sum;
  }

 private:
  /// Padded, so that the threads read their sums from different banks.
  Quads<float, chunk_lanes / quad + 1> lanes_[lane_sums];
};

/// What a chunk keeps in shared memory or scratch.
struct LanesStaged {
  /// Steps read the two copies by turns. Of one, the compiler would try to keep all in registers.
  CentreBlock<float> centres[2];
  ChunkSums lanes;
};

/// The rows whose last memberships a block finds at a time.
inline constexpr int pass_rows = thread_rows * tile_rows;

/// What a span keeps in shared memory or scratch.
struct SpanStaged {
  CentreBlock<float> centres;
  /// Two quads of padding let eight threads take two rows from 32 different banks.
  Quad<float> memberships[block_quads][pass_rows + 2];
  float objectives[tile_rows];

  /// Turns a row's distances into its memberships, and returns its share of the objective.
  PARITY_FUNCTION float set_row(int row, ClusterValues<float> values) {
    RowSum<float> sum{};
    sum.add(values, block_clusters, true);
    const RowScale<float> found = sum.finish();
    PARITY_UNROLL
    for (int k = 0; k < block_clusters; ++k) values[k] *= found.scale;
    PARITY_UNROLL
    for (int q = 0; q < block_quads; ++q) memberships[q][row] = values.quads[q];
    return found.nearest * found.scale;
  }
};

}  // namespace parity::fcm
