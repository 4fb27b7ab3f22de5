// An iteration with many clusters, still in one pass. quads.hpp has the layout.
#pragma once

#include "native_cuda/fcm/centres.cuh"
#include "scenarios/fcm/quads.hpp"

namespace parity::fcm::cuda {

/// One block for each chunk. It leaves its sums or, after the last iteration, its memberships and
/// its part of the objective.
template <class Real, bool is_last>
__global__ void __launch_bounds__(quad_threads, resident_quads<Real>)
    fcm_quads_tuned(Clustering<Real> job, QuadShape<Real> shape, Real* parts, int iteration) {
  constexpr int steps = QuadShape<Real>::steps;
  __shared__ QuadStaged<Real> staged;
  Batch<Real>& batch = staged.batch;
  if (job.running[iteration] == 0) return;
  const int thread = threadIdx.x % quad_threads;  // tells the compiler its range
  const int chunk = blockIdx.x;
  const std::int64_t first = std::int64_t{chunk} * shape.chunk_rows;
  const auto rows = static_cast<int>(smaller<std::int64_t>(job.rows - first, shape.chunk_rows));

  // Load the centres, and stage the first batch of points.
  const QuadPlace place = shape.place_of(thread);
  const Point<Real> point = load_point(job, first + thread, 0);
  const QuadCentres<Real> centres(job, place.cluster, shape.quads);
  if (thread < shape.batch_rows) batch.set_point(0, thread, point);
  Moments<Real> moments{};
  Real objective = 0;
  __syncthreads();

  for (int done = 0, side = 0; done < rows; done += shape.batch_rows, side ^= 1) {
    // Start to load the next batch, and find each quad's pulls on its lane's rows.
    Point<Real> next;
    Quad<Real> pulls[steps];
    if (thread < shape.batch_rows) {
      next = load_point(job, first + done + shape.batch_rows + thread, 0);
    }
    if (place.lane < shape.lanes) {
      Pack<Real> sums;
      PARITY_UNROLL
      for (int step = 0; step < steps; ++step) {
        sums.element[step] = centres.pull(batch.point(side, place.lane, step), pulls[step]);
      }
      batch.set_sums(thread, sums);
    }
    __syncthreads();

    // Add each row's quads, by parts if they are many, and stage the next batch.
    if (shape.parts > 1) {
      if (place.part_lane < shape.lanes) batch.add_part(shape, place.part_lane, thread);
      __syncthreads();
    }
    if (thread < shape.batch_rows) {
      const Real scale = done + thread < rows ? 1 / batch.row_sum(shape, thread) : 0;
      batch.scales[thread] = scale;
      objective += scale * (1 / Pulls<Real>::stretch);
      batch.set_point(side ^ 1, thread, next);
    }
    __syncthreads();

    // Add the rows to the sums or, after the last iteration, write their memberships.
    if (place.lane < shape.lanes) {
      to_memberships(pulls, batch.scales_of(place.lane));
      PARITY_UNROLL
      for (int step = 0; step < steps; ++step) {
        const int row = done + place.lane * steps + step;
        if (!is_last) moments.add(pulls[step], batch.point(side, place.lane, step));
        if (is_last && row < rows) store_quad(job, first + row, place, shape.quads, pulls[step]);
      }
    }
  }

  if constexpr (is_last) {
    // Add the rows' shares of the objective. They replace points, which no thread still reads.
    staged.lanes[thread] = objective;
    const Real part = tree_sum<quad_threads>(staged.lanes, quad_threads);
    if (thread == 0) parts[chunk] = part;
  } else {
    // Add the lanes, for one cluster of each quad at a time.
    PARITY_UNROLL
    for (int k = 0; k < quad; ++k) {
      __syncthreads();
      PARITY_UNROLL
      for (int f = 0; f < block_columns; ++f) {
        staged.lanes[thread * block_columns + f] = moments.sum[k][f];
      }
      __syncthreads();
      store_lanes(job, shape, staged.lanes, chunk, k, thread);
    }
  }
}

/// One block for each centre.
template <class Real>
__global__ void __launch_bounds__(quad_threads, resident_moves)
    fcm_move_quads(Clustering<Real> job, int iteration) {
  __shared__ Real lanes[quad_threads];
  if (job.running[iteration] == 0) return;
  const int thread = threadIdx.x % quad_threads;  // tells the compiler its range
  const int cluster = blockIdx.x;

  // Add each lane's chunks.
  if (thread < move_lanes * block_columns) lanes[thread] = add_chunks(job, cluster, thread);
  __syncthreads();

  // Add the lanes, and move the centre.
  if (thread >= job.features) return;
  move_coordinate(job, cluster * job.features + thread, add_move_lanes(lanes, thread),
                  add_move_lanes(lanes, block_features), iteration);
}

template <class Real>
Launch prepare_quads(Workspace& workspace) {
  const QuadShape<Real> shape(plan_of<Real>(workspace.problem()));
  const Clustering<Real> job = in_quads(workspace, shape);
  const auto parts = workspace.temporary<Real>("objective_parts", job.chunks);
  cudaStream_t stream = workspace.stream();

  const auto sum_chunks = [=](int iteration) {
    fcm_quads_tuned<Real, false>
        <<<job.chunks, quad_threads, 0, stream>>>(job, shape, parts, iteration);
    check_launch("fcm_quads_tuned");
  };
  const auto move = [=](int iteration) {
    fcm_move_quads<<<job.clusters, quad_threads, 0, stream>>>(job, iteration);
    check_launch("fcm_move_quads");
  };
  return iterate(job, parts, stream, sum_chunks, move, [=] {
    fcm_quads_tuned<Real, true>
        <<<job.chunks, quad_threads, 0, stream>>>(job, shape, parts, job.iterations);
    check_launch("fcm_quads_tuned");
  });
}

}  // namespace parity::fcm::cuda
