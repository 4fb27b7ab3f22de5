// What both variants of stage=cluster share: the last tree of each sum, and the move of the centres
// with its stop flag.
#pragma once

#include "parity/cuda.hpp"
#include "scenarios/fcm/clustering.hpp"

namespace parity::fcm::cuda {

/// The sum of the first `used` of `width` lanes, for every thread.
template <int width, class Real>
__device__ Real tree_sum(Real* lanes, int used) {
  // Halve the lanes until one is left. The pairs depend on no launch shape.
  const int lane = threadIdx.x;
  __syncthreads();
  for (int half = width / 2; half > 0; half /= 2) {
    if (half >= used) continue;
    if (lane < half) lanes[lane] += lanes[lane + half];
    __syncthreads();
  }
  return lanes[0];
}

template <class Real>
__device__ Real column_sum(const Real* values, std::int64_t count, Real* lanes) {
  Real sum = 0;
  for (std::int64_t i = threadIdx.x; i < count; i += tree_lanes) sum += values[i];
  lanes[threadIdx.x] = sum;
  return tree_sum<tree_lanes>(lanes, static_cast<int>(smaller<std::int64_t>(count, tree_lanes)));
}

template <class Real>
__global__ void fcm_begin(Clustering<Real> job) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < job.clusters * job.features) job.centres[i] = job.previous_centres[i] = job.start[i];
  if (i <= job.iterations) job.running[i] = i == 0 || i == job.iterations ? 1 : 0;
  if (i == 0) *job.iterations_done = 0;
}

template <class Real>
__device__ void move_coordinate(const Clustering<Real>& job, int coordinate, Real moment,
                                Real weight, int iteration) {
  // Move the centre. Any coordinate that moves far enough lets the next iteration run.
  const Real before = job.centres[coordinate];
  const Real after = weight > 0 ? moment / weight : before;
  job.previous_centres[coordinate] = before;
  job.centres[coordinate] = after;
  if (std::fabs(after - before) > job.threshold) atomicExch(&job.running[iteration + 1], 1);
  if (coordinate == 0) *job.iterations_done = iteration + 1;
}

/// One block for each coordinate of each centre.
template <class Real>
__global__ void fcm_move(Clustering<Real> job, int iteration) {
  __shared__ Real lanes[2][tree_lanes];
  if (job.running[iteration] == 0) return;
  const int coordinate = blockIdx.x;
  const int k = coordinate / job.features;
  const int f = coordinate % job.features;
  const Real* moments = job.partials_of(k, f);
  const Real* weights = job.partials_of(k, job.features);
  const int thread = threadIdx.x;

  // Add each lane's chunks, for the moment and for the weight.
  Real moment = 0;
  Real weight = 0;
  for (int chunk = thread; chunk < job.chunks; chunk += tree_lanes) {
    moment += moments[chunk];
    weight += weights[chunk];
  }
  lanes[0][thread] = moment;
  lanes[1][thread] = weight;
  __syncthreads();

  // Add each branch of the two trees.
  if (thread < 2 * move_branches) {
    Real* branch = &lanes[thread / move_branches][thread % move_branches];
    *branch = halving_sum<tree_lanes / move_branches, move_branches>(branch);
  }
  __syncthreads();

  // Add the branches.
  if (thread == 0) {
    move_coordinate(job, coordinate, halving_sum<move_branches>(lanes[0]),
                    halving_sum<move_branches>(lanes[1]), iteration);
  }
}

template <class Real>
__global__ void fcm_objective(const Real* parts, std::int64_t count, Real* objective) {
  __shared__ Real lanes[tree_lanes];
  const Real sum = column_sum(parts, count, lanes);
  if (threadIdx.x == 0) *objective = sum;
}

/// Enqueues every iteration; those after the stop return at once, so the host never waits.
/// `sum_chunks(iteration)` fills `partials`, `move(iteration)` the centres, and `finish()` the
/// memberships and `objective_parts`.
template <class Real, class SumChunks, class Move, class Finish>
Launch iterate(const Clustering<Real>& job, const Buffer<Real>& objective_parts,
               cudaStream_t stream, const SumChunks& sum_chunks, const Move& move,
               const Finish& finish) {
  const int begin_blocks = divide_up(job.clusters * job.features + job.iterations, tree_lanes);

  return [=] {
    fcm_begin<<<begin_blocks, tree_lanes, 0, stream>>>(job);
    check_launch("fcm_begin");
    for (int iteration = 0; iteration < job.iterations; ++iteration) {
      if (job.rows > 0) sum_chunks(iteration);
      move(iteration);
    }
    if (job.rows > 0) finish();
    fcm_objective<Real>
        <<<1, tree_lanes, 0, stream>>>(objective_parts, objective_parts.size, job.objective);
    check_launch("fcm_objective");
  };
}

/// The same, with `fcm_move`.
template <class Real, class SumChunks, class Finish>
Launch iterate(const Clustering<Real>& job, const Buffer<Real>& objective_parts,
               cudaStream_t stream, const SumChunks& sum_chunks, const Finish& finish) {
  const auto move = [=](int iteration) {
    fcm_move<<<job.clusters * job.features, tree_lanes, 0, stream>>>(job, iteration);
    check_launch("fcm_move");
  };
  return iterate(job, objective_parts, stream, sum_chunks, move, finish);
}

}  // namespace parity::fcm::cuda
