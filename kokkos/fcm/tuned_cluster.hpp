// An iteration reads the points once and writes only each chunk's sums: distances and memberships
// stay in registers and scratch.
#pragma once

#include "fcm/blocks.hpp"
#include "kokkos/fcm/centres.hpp"

namespace parity::fcm::kokkos {

/// A block of one row's features, with zeros after the last. Rows past the end repeat the last.
template <class Real>
KOKKOS_INLINE_FUNCTION Point<Real> load_point(const Clustering<Real>& job, std::int64_t row,
                                              int first_feature) {
  const Real* source = job.points + smaller(row, job.rows - 1) * job.features + first_feature;
  const int count = job.features - first_feature;
  Point<Real> point{};
  if (job.features % quad == 0) {
    point.quads[0] = reinterpret_cast<const Quad<Real>*>(source)[0];
    if (count > quad) point.quads[1] = reinterpret_cast<const Quad<Real>*>(source)[1];
  } else {
    PARITY_UNROLL
    for (int f = 0; f < block_features; ++f) point[f] = f < count ? source[f] : 0;
  }
  return point;
}

/// Stages one coordinate of a block of centres, padded as `load_point` pads.
template <class Real>
KOKKOS_INLINE_FUNCTION void stage_centre(const Clustering<Real>& job, Staged<Real>& staged,
                                         int thread, int first_cluster, int first_feature) {
  const int k = smaller(first_cluster + thread % block_clusters, job.clusters - 1);
  const int f = first_feature + thread / block_clusters;
  staged.centres[thread / block_clusters][thread % block_clusters] =
      f < job.features ? job.centres[k * job.features + f] : 0;
}

template <class Real>
KOKKOS_INLINE_FUNCTION void stage_memberships(Staged<Real>& staged, int thread,
                                              ClusterValues<Real> values, Real scale) {
  PARITY_UNROLL
  for (int k = 0; k < block_clusters; ++k) values[k] *= scale;
  PARITY_UNROLL
  for (int q = 0; q < block_quads; ++q) staged.memberships[q][thread] = values.quads[q];
}

/// Calls `body(staged number, its address, whether its row exists)` for a thread's share of a
/// tile's memberships. Neighbouring threads take neighbouring clusters.
template <class Real, class Body>
KOKKOS_INLINE_FUNCTION void for_memberships(const Clustering<Real>& job, Staged<Real>& staged,
                                            int thread, std::int64_t first_row, int first_cluster,
                                            const Body& body) {
  const int k = thread % block_clusters;
  if (first_cluster + k >= job.clusters) return;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first_row, tile_rows));
  Real* column = job.membership + first_row * job.clusters + first_cluster + k;
  PARITY_UNROLL
  for (int step = 0; step < block_clusters; ++step) {
    const int row = step * (tile_rows / block_clusters) + thread / block_clusters;
    body(staged.memberships[k / quad][row].element[k % quad], column + row * job.clusters,
         row < rows);
  }
}

/// Adds the lanes of one column of each quad's k-th cluster.
template <class Real>
KOKKOS_INLINE_FUNCTION void add_lanes(Staged<Real>& staged, int thread, int k) {
  if (thread >= block_quads * block_columns) return;
  Real sum = 0;
  for (int lane = 0; lane < chunk_lanes; ++lane) sum += staged.lanes[thread][lane];
  staged.sums[thread / block_columns * quad + k][thread % block_columns] = sum;
}

template <class Real>
KOKKOS_INLINE_FUNCTION void store_sum(const Clustering<Real>& job, const Staged<Real>& staged,
                                      int slot, int first_cluster, int first_feature, int chunk) {
  const int k = slot / block_columns;
  const int f = slot % block_columns;
  const bool is_weight = f == block_features;
  const int column = is_weight ? job.features : first_feature + f;
  const bool wanted = is_weight ? first_feature == 0 : column < job.features;
  if (wanted) job.partials_of(first_cluster + k, column)[chunk] = staged.sums[k][f];
}

/// One team for each chunk, block of clusters and block of features.
template <class Real, class Space, Source source>
struct FcmSumsTuned {
  using Tile = Threads<Space, tile_rows>;

  Clustering<Real> job;
  const RowScale<Real>* scales;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Staged<Real>& staged = *aligned_scratch<Staged<Real>>(team, 1);
    if (job.running[iteration] == 0) return;
    constexpr bool whole_row = source == Source::one_block || source == Source::full_block;
    const int feature_blocks =
        source == Source::stored ? divide_up(job.features, block_features) : 1;
    const int cluster_blocks = whole_row ? 1 : divide_up(job.clusters, block_clusters);
    const int block = team.league_rank();
    const int first_feature = block % feature_blocks * block_features;
    const int first_cluster = block / feature_blocks % cluster_blocks * block_clusters;
    const int chunk = block / feature_blocks / cluster_blocks;
    const int count = source == Source::full_block ? block_clusters : job.clusters - first_cluster;
    const std::int64_t first = std::int64_t{chunk} * chunk_rows;
    const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, chunk_rows));

    // Stage the centres, and load the first tile's points.
    Point<Real> point[Tile::most_owned];
    Moments<Real> moments[Tile::most_owned];
    Tile::each(team, [&](int thread, int own) {
      if (source != Source::stored) stage_centre(job, staged, thread, first_cluster, 0);
      point[own] = load_point(job, first + thread, first_feature);
      moments[own] = {};
    });
    team.team_barrier();

    for (int tile = 0; tile < rows; tile += tile_rows) {
      // Find the memberships, a row to each thread, and start to load the next tile.
      Tile::each(team, [&](int thread, int own) {
        const std::int64_t row = first + tile + thread;
        if (source == Source::stored) {
          for_memberships(
              job, staged, thread, first + tile, first_cluster,
              [](Real& number, const Real* stored, bool exists) { number = exists ? *stored : 0; });
        } else {
          RowScale<Real> found{};
          if (source == Source::row_scales) found = scales[smaller(row, job.rows - 1)];
          ClusterValues<Real> values{};
          add_squares(values, point[own], staged.centres, count);
          if (whole_row) found.nearest = nearest_in(values, count);
          const Real sum = to_closeness(values, found.nearest, count);
          if (whole_row) found.scale = 1 / sum;
          stage_memberships(staged, thread, values, tile + thread < rows ? found.scale : 0);
        }
        staged.points[0][thread] = point[own].quads[0];
        staged.points[1][thread] = point[own].quads[1];
        if (tile + tile_rows < rows) point[own] = load_point(job, row + tile_rows, first_feature);
      });
      team.team_barrier();

      // Add the tile to the sums, four clusters and every 32nd row to each thread.
      Tile::each(team, [&](int thread, int own) {
        if (thread / chunk_lanes * quad >= count) return;
        PARITY_UNROLL
        for (int step = 0; step < tile_rows; step += chunk_lanes) {
          const int slot = step + thread % chunk_lanes;
          moments[own].add(staged.memberships[thread / chunk_lanes][slot],
                           {{staged.points[0][slot], staged.points[1][slot]}});
        }
      });
      team.team_barrier();
    }

    // Add the lanes, for one cluster of each quad at a time.
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) {
      Tile::each(team, [&](int thread, int own) {
        PARITY_UNROLL
        for (int f = 0; f < block_columns; ++f) {
          staged.lanes[thread / chunk_lanes * block_columns + f][thread % chunk_lanes] =
              moments[own].sum[k][f];
        }
      });
      team.team_barrier();
      Tile::each(team, [&](int thread, int /*own*/) { add_lanes(staged, thread, k); });
      team.team_barrier();
    }

    // Store the chunk's sums. Unrolled, the addresses would be worked out ahead of the league's
    // loop, and would hold registers all through the tiles.
    const int slots = smaller(count, block_clusters) * block_columns;
    PARITY_NO_UNROLL
    for (int slot = team.team_rank(); slot < slots; slot += Tile::team_size(team)) {
      store_sum(job, staged, slot, first_cluster, first_feature, chunk);
    }
  }
};

/// One team for each span. Writes the rows' scales if `scales` is given, else their memberships
/// and the span's part of the objective.
template <class Real, class Space>
struct FcmRowsTuned {
  using Tile = Threads<Space, tile_rows>;

  Clustering<Real> job;
  RowScale<Real>* scales;
  BufferView<Real*, Space> parts;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Staged<Real>& staged = *aligned_scratch<Staged<Real>>(team, 1);
    if (job.running[iteration] == 0) return;
    std::int64_t first = std::int64_t{team.league_rank()} * span_rows;
    const std::int64_t end = smaller(first + span_rows, job.rows);
    ClusterValues<Real> values[Tile::most_owned];
    Real objective[Tile::most_owned]{};

    // Measure each row against a block of centres, staging eight features at a time.
    const auto measure = [&](int first_cluster) {
      Tile::each(team, [&](int /*thread*/, int own) { values[own] = {}; });
      for (int first_feature = 0; first_feature < job.features; first_feature += block_features) {
        Point<Real> point[Tile::most_owned];
        Tile::each(team, [&](int thread, int own) {
          point[own] = load_point(job, first + thread, first_feature);
          stage_centre(job, staged, thread, first_cluster, first_feature);
        });
        team.team_barrier();
        Tile::each(team, [&](int /*thread*/, int own) {
          add_squares(values[own], point[own], staged.centres, job.clusters - first_cluster);
        });
        team.team_barrier();
      }
    };

    for (; first < end; first += tile_rows) {
      // Find each row's nearest centre and its sum.
      RowSum<Real> row_sum[Tile::most_owned]{};
      for (int k = 0; k < job.clusters; k += block_clusters) {
        measure(k);
        Tile::each(team, [&](int /*thread*/, int own) {
          row_sum[own].add(values[own], job.clusters - k, k == 0);
        });
      }
      RowScale<Real> found[Tile::most_owned];
      Tile::each(team, [&](int thread, int own) {
        found[own] = row_sum[own].finish();
        if (first + thread < end) {
          objective[own] += found[own].nearest * found[own].scale;
          if (scales != nullptr) scales[first + thread] = found[own];
        }
      });
      if (scales != nullptr) continue;

      // Write the memberships, starting with the last block, which is still in registers.
      const int last = (job.clusters - 1) / block_clusters * block_clusters;
      for (int k = last; k >= 0; k -= block_clusters) {
        if (k != last) measure(k);
        Tile::each(team, [&](int thread, int own) {
          if (k != last) to_closeness(values[own], found[own].nearest, block_clusters);
          stage_memberships(staged, thread, values[own], found[own].scale);
        });
        team.team_barrier();
        Tile::each(team, [&](int thread, int /*own*/) {
          for_memberships(job, staged, thread, first, k,
                          [](const Real& number, Real* stored, bool exists) {
                            if (exists) *stored = number;
                          });
        });
      }
    }

    // Add the rows' shares of the objective.
    if (iteration < job.iterations) return;
    Tile::each(team, [&](int thread, int own) { staged.objectives[thread] = objective[own]; });
    const Real part = tree_sum<tile_rows, Space>(team, staged.objectives, tile_rows);
    Kokkos::single(Kokkos::PerTeam(team), [&] { parts(team.league_rank()) = part; });
  }
};

template <class Real, class Space>
Launch prepare_cluster(Workspace& workspace, const Space& space) {
  const Clustering<Real> job(workspace);
  const Source source = source_for(job);
  const auto spans = static_cast<int>(divide_up<std::int64_t>(job.rows, span_rows));
  const int blocks = job.chunks * divide_up(job.clusters, block_clusters) *
                     divide_up(job.features, block_features);
  const auto parts =
      as_view<BufferView<Real*, Space>>(workspace.temporary<Real>("objective_parts", spans));
  RowScale<Real>* scales = source == Source::row_scales
                               ? workspace.temporary<RowScale<Real>>("row_scales", job.rows).data
                               : nullptr;
  const std::size_t scratch_bytes = aligned_scratch_bytes<Staged<Real>>(1);
  const auto span_teams =
      teams<tile_rows, resident_rows<Real>>(workspace, space, spans, scratch_bytes);
  const auto block_teams =
      teams<tile_rows, resident_sums<Real>>(workspace, space, blocks, scratch_bytes);

  const auto launch_rows = [=](RowScale<Real>* wanted_scales, int iteration) {
    Kokkos::parallel_for("fcm_rows_tuned", span_teams,
                         FcmRowsTuned<Real, Space>{job, wanted_scales, parts, iteration});
  };
  const auto sum_chunks = [=](int iteration) {
    const auto launch = [&](const auto& sums) {
      Kokkos::parallel_for("fcm_sums_tuned", block_teams, sums);
    };
    if (source == Source::row_scales || source == Source::stored) launch_rows(scales, iteration);
    if (source == Source::one_block) {
      launch(FcmSumsTuned<Real, Space, Source::one_block>{job, scales, iteration});
    } else if (source == Source::full_block) {
      launch(FcmSumsTuned<Real, Space, Source::full_block>{job, scales, iteration});
    } else if (source == Source::stored) {
      launch(FcmSumsTuned<Real, Space, Source::stored>{job, scales, iteration});
    } else {
      launch(FcmSumsTuned<Real, Space, Source::row_scales>{job, scales, iteration});
    }
  };
  return iterate(workspace, space, job, parts, sum_chunks,
                 [=] { launch_rows(nullptr, job.iterations); });
}

}  // namespace parity::fcm::kokkos
