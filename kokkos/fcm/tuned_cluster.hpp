// An iteration reads the points once and writes only each chunk's sums: distances and memberships
// stay in registers and scratch.
#pragma once

#include "kokkos/fcm/centres.hpp"
#include "kokkos/threads.hpp"
#include "scenarios/fcm/blocks.hpp"

namespace parity::fcm::kokkos {

/// Stages one coordinate of a block of centres, padded as `load_point` pads.
template <class Real>
KOKKOS_INLINE_FUNCTION void stage_centre(const Clustering<Real>& job, CentreBlock<Real>& centres,
                                         int thread, int first_cluster, int first_feature) {
  const int k = smaller(first_cluster + thread % block_clusters, job.clusters - 1);
  const int f = first_feature + thread / block_clusters;
  centres[thread / block_clusters][thread % block_clusters] =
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
  using Tile = Threads<Space, tile_rows, /*masked=*/false>;

  Clustering<Real> job;
  const RowScale<Real>* scales;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Staged<Real>& staged = aligned_scratch<Staged<Real>>(team, 1)(0);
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
    Kept<Point<Real>, Space, tile_rows> point;
    Kept<RowScale<Real>, Space, tile_rows> found{};
    Kept<Moments<Real>, Space, tile_rows> moments;
    Tile::each(team, [&](int thread) {
      if (source != Source::stored) stage_centre(job, staged.centres, thread, first_cluster, 0);
      point[thread] = load_point(job, first + thread, first_feature);
      if (source == Source::row_scales)
        found[thread] = scales[smaller(first + thread, job.rows - 1)];
      moments[thread] = {};
    });
    team.team_barrier();

    for (int tile = 0; tile < rows; tile += tile_rows) {
      // Find the memberships, a row to each thread, and start to load the next tile.
      Tile::each(team, [&](int thread) {
        const std::int64_t row = first + tile + thread;
        if (source == Source::stored) {
          for_memberships(
              job, staged, thread, first + tile, first_cluster,
              [](Real& number, const Real* stored, bool exists) { number = exists ? *stored : 0; });
        } else if (source == Source::row_scales) {
          stage_memberships(
              staged, thread,
              closenesses(point[thread], staged.centres, found[thread].nearest, count),
              tile + thread < rows ? found[thread].scale : 0);
          found[thread] = scales[smaller(row + tile_rows, job.rows - 1)];
        } else {
          ClusterValues<Real> values{};
          add_squares(values, point[thread], staged.centres, count);
          const Real scale = to_pulls(values, count);
          stage_memberships(staged, thread, values, tile + thread < rows ? scale : 0);
        }
        staged.points[0][thread] = point[thread].quads[0];
        staged.points[1][thread] = point[thread].quads[1];
        if (tile + tile_rows < rows)
          point[thread] = load_point(job, row + tile_rows, first_feature);
      });
      team.team_barrier();

      // Add the tile to the sums, four clusters and every 32nd row to each thread.
      Tile::each(team, [&](int thread) {
        if (thread / chunk_lanes * quad >= count) return;
        PARITY_UNROLL
        for (int step = 0; step < tile_rows; step += chunk_lanes) {
          const int slot = step + thread % chunk_lanes;
          moments[thread].add(staged.memberships[thread / chunk_lanes][slot],
                              {{staged.points[0][slot], staged.points[1][slot]}});
        }
      });
      team.team_barrier();
    }

    // Add the lanes, for one cluster of each quad at a time.
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) {
      Tile::each(team, [&](int thread) {
        PARITY_UNROLL
        for (int f = 0; f < block_columns; ++f) {
          staged.lanes[thread / chunk_lanes * block_columns + f][thread % chunk_lanes] =
              moments[thread].sum[k][f];
        }
      });
      team.team_barrier();
      Tile::each(team, [&](int thread) { add_lanes(staged, thread, k); });
      team.team_barrier();
    }

    // Store the chunk's sums. Outside a loop, the addresses would be worked out ahead of the
    // league's loop, and would hold registers all through the tiles.
    const int slots = smaller(count, block_clusters) * block_columns;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, slots), [&](int slot) {
      store_sum(job, staged, slot, first_cluster, first_feature, chunk);
    });
  }
};

/// One team for each tile. Finds the scales of rows that have more than a block of clusters.
template <class Real, class Space>
struct FcmScalesTuned {
  Clustering<Real> job;
  RowScale<Real>* scales;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Slab<Real>& slab = aligned_scratch<Slab<Real>>(team, 1)(0);
    if (job.running[iteration] == 0) return;
    const auto threads = Kokkos::TeamThreadRange(team, tile_rows);
    const std::int64_t first_row = std::int64_t{team.league_rank()} * tile_rows;
    Kept<Point<Real>, Space, tile_rows> point;
    Kokkos::parallel_for(
        threads, [&](int thread) { point[thread] = load_point(job, first_row + thread, 0); });
    Kept<RowSum<Real>, Space, tile_rows> row_sum{};

    for (int first = 0; first < job.clusters; first += slab_clusters) {
      // Stage a slab of centres.
      if (first > 0) team.team_barrier();
      Kokkos::parallel_for(threads, [&](int thread) {
        PARITY_UNROLL
        for (int block = 0; block < slab_blocks; ++block) {
          const int k = first + block * block_clusters;
          if (k < job.clusters) stage_centre(job, slab.blocks[block], thread, k, 0);
        }
      });
      team.team_barrier();

      // Take it into each row's sum.
      Kokkos::parallel_for(threads, [&](int thread) {
        row_sum[thread].measure(point[thread], slab, job.clusters - first, first == 0);
      });
    }
    Kokkos::parallel_for(threads, [&](int thread) {
      if (first_row + thread < job.rows) scales[first_row + thread] = row_sum[thread].finish();
    });
  }
};

/// Writes the memberships, and each span's part of the objective. One team for each span or, given
/// the rows' `scales`, for each span and block of clusters.
template <class Real, class Space, bool scaled>
struct FcmRowsTuned {
  using Tile = Threads<Space, tile_rows, /*masked=*/false>;

  Clustering<Real> job;
  const RowScale<Real>* scales;
  BufferView<Real*, Space> parts;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    Staged<Real>& staged = aligned_scratch<Staged<Real>>(team, 1)(0);
    if (job.running[iteration] == 0) return;
    const int cluster_blocks = divide_up(job.clusters, block_clusters);
    const int block = team.league_rank();
    const int span = scaled ? block / cluster_blocks : block;
    const int lowest = scaled ? block % cluster_blocks * block_clusters : 0;
    const int highest = scaled ? lowest : (cluster_blocks - 1) * block_clusters;
    std::int64_t first = std::int64_t{span} * span_rows;
    const std::int64_t end = smaller(first + span_rows, job.rows);
    Kept<ClusterValues<Real>, Space, tile_rows> values;
    Kept<Real, Space, tile_rows> objective{};

    // Measure each row against a block of centres, staging eight features at a time.
    const auto measure = [&](int first_cluster) {
      Tile::each(team, [&](int thread) { values[thread] = {}; });
      for (int first_feature = 0; first_feature < job.features; first_feature += block_features) {
        Kept<Point<Real>, Space, tile_rows> point;
        Tile::each(team, [&](int thread) {
          point[thread] = load_point(job, first + thread, first_feature);
          stage_centre(job, staged.centres, thread, first_cluster, first_feature);
        });
        team.team_barrier();
        Tile::each(team, [&](int thread) {
          add_squares(values[thread], point[thread], staged.centres, job.clusters - first_cluster);
        });
        team.team_barrier();
      }
    };

    for (; first < end; first += tile_rows) {
      // Find each row's nearest centre and its sum.
      Kept<RowSum<Real>, Space, tile_rows> row_sum{};
      for (int k = 0; k < job.clusters && !scaled; k += block_clusters) {
        measure(k);
        Tile::each(team, [&](int thread) {
          row_sum[thread].add(values[thread], job.clusters - k, k == 0);
        });
      }
      Kept<RowScale<Real>, Space, tile_rows> found;
      Tile::each(team, [&](int thread) {
        found[thread] =
            scaled ? scales[smaller(first + thread, end - 1)] : row_sum[thread].finish();
        if (first + thread < end) objective[thread] += found[thread].nearest * found[thread].scale;
      });

      // Write the memberships, starting with the last block, which that has left in registers.
      for (int k = highest; k >= lowest; k -= block_clusters) {
        if (scaled || k != highest) measure(k);
        Tile::each(team, [&](int thread) {
          if (scaled || k != highest)
            to_closeness(values[thread], found[thread].nearest, job.clusters - k);
          stage_memberships(staged, thread, values[thread], found[thread].scale);
        });
        team.team_barrier();
        Tile::each(team, [&](int thread) {
          for_memberships(job, staged, thread, first, k,
                          [](const Real& number, Real* stored, bool exists) {
                            if (exists) *stored = number;
                          });
        });
      }
    }

    // Add the rows' shares of the objective.
    if (iteration < job.iterations || lowest > 0) return;
    Tile::each(team, [&](int thread) { staged.objectives[thread] = objective[thread]; });
    const Real part = tree_sum<tile_rows, Space>(team, staged.objectives, tile_rows);
    Kokkos::single(Kokkos::PerTeam(team), [&] { parts(span) = part; });
  }
};

template <class Real, class Space>
Launch prepare_cluster(Workspace& workspace, const Space& space) {
  const Clustering<Real> job(workspace);
  const Source source = source_for<Real>(workspace.problem());
  const auto spans = static_cast<int>(divide_up<std::int64_t>(job.rows, span_rows));
  const auto tiles = divide_up<std::int64_t>(job.rows, tile_rows);
  const int cluster_blocks = divide_up(job.clusters, block_clusters);
  const int blocks = job.chunks * cluster_blocks * divide_up(job.features, block_features);
  const auto parts =
      as_view<BufferView<Real*, Space>>(workspace.temporary<Real>("objective_parts", spans));
  RowScale<Real>* scales = source == Source::row_scales
                               ? workspace.temporary<RowScale<Real>>("row_scales", job.rows).data
                               : nullptr;
  const std::size_t scratch_bytes = aligned_scratch_bytes<Staged<Real>>(1);
  const auto tile_teams = teams<tile_rows, resident_rows<Real>>(
      workspace, space, tiles, aligned_scratch_bytes<Slab<Real>>(1));
  const auto span_teams = teams<tile_rows, resident_rows<Real>>(
      workspace, space, scales == nullptr ? spans : spans * cluster_blocks, scratch_bytes);
  const auto block_teams =
      teams<tile_rows, resident_sums<Real>>(workspace, space, blocks, scratch_bytes);

  const auto find_scales = [=](int iteration) {
    if (scales == nullptr) return;
    Kokkos::parallel_for("fcm_scales_tuned", tile_teams,
                         FcmScalesTuned<Real, Space>{job, scales, iteration});
  };
  const auto write_rows = [=](int iteration) {
    if (scales == nullptr) {
      Kokkos::parallel_for("fcm_rows_tuned", span_teams,
                           FcmRowsTuned<Real, Space, false>{job, scales, parts, iteration});
    } else {
      Kokkos::parallel_for("fcm_rows_tuned", span_teams,
                           FcmRowsTuned<Real, Space, true>{job, scales, parts, iteration});
    }
  };
  const auto sum_chunks = [=](int iteration) {
    const auto launch = [&](const auto& sums) {
      Kokkos::parallel_for("fcm_sums_tuned", block_teams, sums);
    };
    find_scales(iteration);
    if (source == Source::stored) write_rows(iteration);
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
  return iterate(workspace, space, job, parts, sum_chunks, [=] {
    find_scales(job.iterations);
    write_rows(job.iterations);
  });
}

}  // namespace parity::fcm::kokkos
