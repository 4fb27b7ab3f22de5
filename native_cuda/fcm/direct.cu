// One thread per element in 16 x 16 blocks, and a kernel for each step of an iteration.
#include "native_cuda/fcm/centres.cuh"

namespace parity::fcm {
namespace {

constexpr int side = direct_side;

template <class Real>
__global__ void fcm_membership_direct(const Real* d, Real* u, std::int64_t rows, int clusters,
                                      const int* running) {
  if (running != nullptr && *running == 0) return;

  // Find the thread's element. Blocks overhang the matrix, so both tests are < and not <=.
  const std::int64_t row = std::int64_t{blockIdx.x} * side + threadIdx.y;
  const int k = blockIdx.y * side + threadIdx.x;
  if (row < rows && k < clusters) {
    const Real* distances = &d[row * clusters];
    const Real own = __ldg(&distances[k]);
    Real sum = 0;
    if (own == 0) {
      for (int i = 0; i < clusters; ++i) sum += __ldg(&distances[i]) == 0 ? 1 : 0;
    } else {
      for (int i = 0; i < clusters; ++i) sum += std::fabs(own / __ldg(&distances[i]));
    }
    u[row * clusters + k] = 1 / sum;
  }
}

template <class Real>
__global__ void fcm_distance_direct(Clustering<Real> job, Real* d, int iteration) {
  if (job.running[iteration] == 0) return;

  // Measure one point against one centre.
  const std::int64_t row = std::int64_t{blockIdx.x} * side + threadIdx.y;
  const int k = blockIdx.y * side + threadIdx.x;
  if (row < job.rows && k < job.clusters) {
    const Real* point = &job.points[row * job.features];
    const Real* centre = &job.centres[k * job.features];
    Real sum = 0;
    for (int f = 0; f < job.features; ++f) sum = add_square(sum, point[f], centre[f]);
    d[row * job.clusters + k] = sum;
  }
}

/// Sums u^2 times each coordinate and 1, or for the objective u^2 d, over one chunk.
template <class Real, bool is_objective>
__global__ void fcm_sums_direct(Clustering<Real> job, const Real* d, Real* sums, int iteration) {
  __shared__ Real lanes[side][side];
  if (job.running[iteration] == 0) return;
  const int per_cluster = is_objective ? 1 : job.features + 1;
  const int columns = job.clusters * per_cluster;
  const int column_blocks = divide_up(columns, side);
  const int chunk = blockIdx.x / column_blocks;
  const int x = threadIdx.x;
  const int lane = threadIdx.y;
  const int column = blockIdx.x % column_blocks * side + x;
  const std::int64_t first = std::int64_t{chunk} * chunk_rows;
  const std::int64_t end = smaller(first + chunk_rows, job.rows);

  // Add every 16th row of the chunk, for one cluster and feature.
  const int k = column / per_cluster;
  const int f = column % per_cluster;
  Real sum = 0;
  for (std::int64_t row = first + lane; row < end && column < columns; row += side) {
    const Real u = job.membership[row * job.clusters + k];
    const Real value = is_objective       ? d[row * job.clusters + k]
                       : f < job.features ? job.points[row * job.features + f]
                                          : 1;
    sum = fused(u * u, value, sum);
  }
  lanes[lane][x] = sum;
  __syncthreads();

  // Add the lanes as a tree.
  for (int pairs = side / 2; pairs > 0; pairs /= 2) {
    if (lane < pairs) lanes[lane][x] += lanes[lane + pairs][x];
    __syncthreads();
  }
  if (lane == 0 && column < columns) sums[std::int64_t{column} * job.chunks + chunk] = lanes[0][x];
}

/// Rows go on the grid's x, since y stops at 65,535 blocks.
dim3 grid_for(std::int64_t rows, int clusters) {
  return {static_cast<unsigned>(divide_up<std::int64_t>(rows, side)),
          static_cast<unsigned>(divide_up(clusters, side))};
}

template <class Real>
Launch prepare_membership(Workspace& workspace) {
  const auto d = workspace.input<Real>("distance");
  const auto u = workspace.output<Real>("membership");
  const std::int64_t rows = d.shape[0];
  const auto clusters = static_cast<int>(d.shape[1]);

  return [=, stream = workspace.stream()] {
    if (rows == 0) return;
    fcm_membership_direct<Real>
        <<<grid_for(rows, clusters), dim3(side, side), 0, stream>>>(d, u, rows, clusters, nullptr);
    check_launch("fcm_membership_direct");
  };
}

template <class Real>
Launch prepare_cluster(Workspace& workspace) {
  const Clustering<Real> job(workspace);
  const auto d = workspace.temporary<Real>("distance", job.rows * job.clusters);
  const auto parts =
      workspace.temporary<Real>("objective_parts", std::int64_t{job.clusters} * job.chunks);
  const dim3 grid = grid_for(job.rows, job.clusters);
  const dim3 block(side, side);
  cudaStream_t stream = workspace.stream();

  const auto memberships = [=](int iteration) {
    fcm_distance_direct<Real><<<grid, block, 0, stream>>>(job, d, iteration);
    check_launch("fcm_distance_direct");
    fcm_membership_direct<Real><<<grid, block, 0, stream>>>(d, job.membership, job.rows,
                                                            job.clusters, job.running + iteration);
    check_launch("fcm_membership_direct");
  };
  const auto sum_chunks = [=](int iteration) {
    memberships(iteration);
    const int blocks = job.chunks * divide_up(job.clusters * (job.features + 1), side);
    fcm_sums_direct<Real, false><<<blocks, block, 0, stream>>>(job, d, job.partials, iteration);
    check_launch("fcm_sums_direct");
  };
  const auto finish = [=] {
    memberships(job.iterations);
    const int blocks = job.chunks * divide_up(job.clusters, side);
    fcm_sums_direct<Real, true><<<blocks, block, 0, stream>>>(job, d, parts, job.iterations);
    check_launch("fcm_sums_direct");
  };
  return cuda::iterate(job, parts, stream, sum_chunks, finish);
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  return with_precision(workspace, [&](auto real) {
    using Real = decltype(real);
    return is_clustering(workspace.parameters()) ? prepare_cluster<Real>(workspace)
                                                 : prepare_membership<Real>(workspace);
  });
}

}  // namespace parity::fcm
