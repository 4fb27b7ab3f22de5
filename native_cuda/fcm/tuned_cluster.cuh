// An iteration reads the points once and writes only each chunk's sums: distances and memberships
// stay in registers and shared memory.
#pragma once

#include "native_cuda/fcm/centres.cuh"
#include "scenarios/fcm/blocks.hpp"

namespace parity::fcm::cuda {

/// Stages one coordinate of a block of centres, padded as `load_point` pads.
template <class Real>
__device__ void stage_centre(const Clustering<Real>& job, CentreBlock<Real>& centres, int thread,
                             int first_cluster, int first_feature) {
  const int k = smaller(first_cluster + thread % block_clusters, job.clusters - 1);
  const int f = first_feature + thread / block_clusters;
  centres[thread / block_clusters][thread % block_clusters] =
      f < job.features ? job.centres[k * job.features + f] : 0;
}

template <class Real>
__device__ void stage_memberships(Staged<Real>& staged, int thread, ClusterValues<Real> values,
                                  Real scale) {
  PARITY_UNROLL
  for (int k = 0; k < block_clusters; ++k) values[k] *= scale;
  PARITY_UNROLL
  for (int q = 0; q < block_quads; ++q) staged.memberships[q][thread] = values.quads[q];
}

/// Calls `body(staged number, its address, whether its row exists)` for a thread's share of a
/// tile's memberships. Neighbouring threads take neighbouring clusters.
template <class Real, class Body>
__device__ void for_memberships(const Clustering<Real>& job, Staged<Real>& staged, int thread,
                                std::int64_t first_row, int first_cluster, const Body& body) {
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
__device__ void add_lanes(Staged<Real>& staged, int thread, int k) {
  if (thread >= block_quads * block_columns) return;
  Real sum = 0;
  for (int lane = 0; lane < chunk_lanes; ++lane) sum += staged.lanes[thread][lane];
  staged.sums[thread / block_columns * quad + k][thread % block_columns] = sum;
}

template <class Real>
__device__ void store_sum(const Clustering<Real>& job, const Staged<Real>& staged, int slot,
                          int first_cluster, int first_feature, int chunk) {
  const int k = slot / block_columns;
  const int f = slot % block_columns;
  const bool is_weight = f == block_features;
  const int column = is_weight ? job.features : first_feature + f;
  const bool wanted = is_weight ? first_feature == 0 : column < job.features;
  if (wanted) job.partials_of(first_cluster + k, column)[chunk] = staged.sums[k][f];
}

/// One block for each chunk, block of clusters and block of features.
template <class Real, Source source>
__global__ void __launch_bounds__(tile_rows, resident_sums<Real>)
    fcm_sums_tuned(Clustering<Real> job, const RowScale<Real>* scales, int iteration) {
  __shared__ Staged<Real> staged;
  if (job.running[iteration] == 0) return;
  const int thread = threadIdx.x % tile_rows;  // tells the compiler its range
  constexpr bool whole_row = source == Source::one_block || source == Source::full_block;
  const int feature_blocks = source == Source::stored ? divide_up(job.features, block_features) : 1;
  const int cluster_blocks = whole_row ? 1 : divide_up(job.clusters, block_clusters);
  const int block = blockIdx.x;
  const int first_feature = block % feature_blocks * block_features;
  const int first_cluster = block / feature_blocks % cluster_blocks * block_clusters;
  const int chunk = block / feature_blocks / cluster_blocks;
  const int count = source == Source::full_block ? block_clusters : job.clusters - first_cluster;
  const std::int64_t first = std::int64_t{chunk} * chunk_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, chunk_rows));

  // Stage the centres, and load the first tile's points.
  if (source != Source::stored) stage_centre(job, staged.centres, thread, first_cluster, 0);
  Point<Real> point = load_point(job, first + thread, first_feature);
  RowScale<Real> found{};
  if (source == Source::row_scales) found = scales[smaller(first + thread, job.rows - 1)];
  Moments<Real> moments{};
  __syncthreads();

  for (int tile = 0; tile < rows; tile += tile_rows) {
    // Find the memberships, a row to each thread, and start to load the next tile.
    const std::int64_t row = first + tile + thread;
    if (source == Source::stored) {
      for_memberships(
          job, staged, thread, first + tile, first_cluster,
          [](Real& number, const Real* stored, bool exists) { number = exists ? *stored : 0; });
    } else if (source == Source::row_scales) {
      stage_memberships(staged, thread, closenesses(point, staged.centres, found.nearest, count),
                        tile + thread < rows ? found.scale : 0);
      found = scales[smaller(row + tile_rows, job.rows - 1)];
    } else {
      ClusterValues<Real> values{};
      add_squares(values, point, staged.centres, count);
      const Real scale = to_pulls(values, count);
      stage_memberships(staged, thread, values, tile + thread < rows ? scale : 0);
    }
    staged.points[0][thread] = point.quads[0];
    staged.points[1][thread] = point.quads[1];
    if (tile + tile_rows < rows) point = load_point(job, row + tile_rows, first_feature);
    __syncthreads();

    // Add the tile to the sums, four clusters and every 32nd row to each thread.
    if (thread / chunk_lanes * quad < count) {
      PARITY_UNROLL
      for (int step = 0; step < tile_rows; step += chunk_lanes) {
        const int slot = step + thread % chunk_lanes;
        moments.add(staged.memberships[thread / chunk_lanes][slot],
                    {{staged.points[0][slot], staged.points[1][slot]}});
      }
    }
    __syncthreads();
  }

  // Add the lanes, for one cluster of each quad at a time.
  PARITY_UNROLL
  for (int k = 0; k < quad; ++k) {
    PARITY_UNROLL
    for (int f = 0; f < block_columns; ++f) {
      staged.lanes[thread / chunk_lanes * block_columns + f][thread % chunk_lanes] =
          moments.sum[k][f];
    }
    __syncthreads();
    add_lanes(staged, thread, k);
    __syncthreads();
  }

  // Store the chunk's sums.
  const int slots = smaller(count, block_clusters) * block_columns;
  PARITY_NO_UNROLL
  for (int slot = thread; slot < slots; slot += tile_rows) {
    store_sum(job, staged, slot, first_cluster, first_feature, chunk);
  }
}

/// One block for each tile. Finds the scales of rows that have more than a block of clusters.
template <class Real>
__global__ void __launch_bounds__(tile_rows, resident_rows<Real>)
    fcm_scales_tuned(Clustering<Real> job, RowScale<Real>* scales, int iteration) {
  __shared__ Slab<Real> slab;
  if (job.running[iteration] == 0) return;
  const int thread = threadIdx.x % tile_rows;  // tells the compiler its range
  const std::int64_t row = std::int64_t{blockIdx.x} * tile_rows + thread;
  const Point<Real> point = load_point(job, row, 0);
  RowSum<Real> row_sum{};

  for (int first = 0; first < job.clusters; first += slab_clusters) {
    // Stage a slab of centres.
    if (first > 0) __syncthreads();
    PARITY_UNROLL
    for (int block = 0; block < slab_blocks; ++block) {
      const int k = first + block * block_clusters;
      if (k < job.clusters) stage_centre(job, slab.blocks[block], thread, k, 0);
    }
    __syncthreads();

    // Take it into each row's sum.
    row_sum.measure(point, slab, job.clusters - first, first == 0);
  }
  if (row < job.rows) scales[row] = row_sum.finish();
}

/// Writes the memberships, and each span's part of the objective. One block for each span or, given
/// the rows' `scales`, for each span and block of clusters.
template <class Real, bool scaled>
__global__ void __launch_bounds__(tile_rows, resident_rows<Real>)
    fcm_rows_tuned(Clustering<Real> job, const RowScale<Real>* scales, Real* parts, int iteration) {
  __shared__ Staged<Real> staged;
  if (job.running[iteration] == 0) return;
  const int thread = threadIdx.x % tile_rows;  // tells the compiler its range
  const int cluster_blocks = divide_up(job.clusters, block_clusters);
  const int block = blockIdx.x;
  const int span = scaled ? block / cluster_blocks : block;
  const int lowest = scaled ? block % cluster_blocks * block_clusters : 0;
  const int highest = scaled ? lowest : (cluster_blocks - 1) * block_clusters;
  std::int64_t first = std::int64_t{span} * span_rows;
  const std::int64_t end = smaller(first + span_rows, job.rows);
  ClusterValues<Real> values;
  Real objective = 0;

  // Measure each row against a block of centres, staging eight features at a time.
  const auto measure = [&](int first_cluster) {
    values = {};
    for (int first_feature = 0; first_feature < job.features; first_feature += block_features) {
      const Point<Real> point = load_point(job, first + thread, first_feature);
      stage_centre(job, staged.centres, thread, first_cluster, first_feature);
      __syncthreads();
      add_squares(values, point, staged.centres, job.clusters - first_cluster);
      __syncthreads();
    }
  };

  for (; first < end; first += tile_rows) {
    // Find each row's nearest centre and its sum.
    RowSum<Real> row_sum{};
    for (int k = 0; k < job.clusters && !scaled; k += block_clusters) {
      measure(k);
      row_sum.add(values, job.clusters - k, k == 0);
    }
    const RowScale<Real> found =
        scaled ? scales[smaller(first + thread, end - 1)] : row_sum.finish();
    if (first + thread < end) objective += found.nearest * found.scale;

    // Write the memberships, starting with the last block, which that has left in registers.
    for (int k = highest; k >= lowest; k -= block_clusters) {
      if (scaled || k != highest) {
        measure(k);
        to_closeness(values, found.nearest, job.clusters - k);
      }
      stage_memberships(staged, thread, values, found.scale);
      __syncthreads();
      for_memberships(job, staged, thread, first, k,
                      [](const Real& number, Real* stored, bool exists) {
                        if (exists) *stored = number;
                      });
    }
  }

  // Add the rows' shares of the objective.
  if (iteration < job.iterations || lowest > 0) return;
  staged.objectives[thread] = objective;
  const Real part = tree_sum<tile_rows>(staged.objectives, tile_rows);
  if (thread == 0) parts[span] = part;
}

template <class Real>
Launch prepare_cluster(Workspace& workspace) {
  const Clustering<Real> job(workspace);
  const Source source = source_for<Real>(workspace.problem());
  const auto spans = static_cast<int>(divide_up<std::int64_t>(job.rows, span_rows));
  const auto tiles = static_cast<int>(divide_up<std::int64_t>(job.rows, tile_rows));
  const int cluster_blocks = divide_up(job.clusters, block_clusters);
  const int blocks = job.chunks * cluster_blocks * divide_up(job.features, block_features);
  const auto parts = workspace.temporary<Real>("objective_parts", spans);
  RowScale<Real>* scales = source == Source::row_scales
                               ? workspace.temporary<RowScale<Real>>("row_scales", job.rows).data
                               : nullptr;
  const auto sums = source == Source::one_block    ? fcm_sums_tuned<Real, Source::one_block>
                    : source == Source::full_block ? fcm_sums_tuned<Real, Source::full_block>
                    : source == Source::stored     ? fcm_sums_tuned<Real, Source::stored>
                                                   : fcm_sums_tuned<Real, Source::row_scales>;
  cudaStream_t stream = workspace.stream();

  const auto find_scales = [=](int iteration) {
    if (scales == nullptr) return;
    fcm_scales_tuned<Real><<<tiles, tile_rows, 0, stream>>>(job, scales, iteration);
    check_launch("fcm_scales_tuned");
  };
  const auto write_rows = [=](int iteration) {
    if (scales == nullptr) {
      fcm_rows_tuned<Real, false><<<spans, tile_rows, 0, stream>>>(job, scales, parts, iteration);
    } else {
      fcm_rows_tuned<Real, true>
          <<<spans * cluster_blocks, tile_rows, 0, stream>>>(job, scales, parts, iteration);
    }
    check_launch("fcm_rows_tuned");
  };
  const auto sum_chunks = [=](int iteration) {
    find_scales(iteration);
    if (source == Source::stored) write_rows(iteration);
    sums<<<blocks, tile_rows, 0, stream>>>(job, scales, iteration);
    check_launch("fcm_sums_tuned");
  };
  return iterate(job, parts, stream, sum_chunks, [=] {
    find_scales(job.iterations);
    write_rows(job.iterations);
  });
}

}  // namespace parity::fcm::cuda
