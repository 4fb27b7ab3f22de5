// One thread per element in 16 x 16 tiles, and a kernel for each step of an iteration.
#include "kokkos/fcm/centres.hpp"

namespace parity::fcm {
namespace {

constexpr int side = direct_side;

/// Launches `kernel(k, row)`. The first index is CUDA's x, so it takes the Views' stride of 1.
template <class Space, class Kernel>
void for_elements(const char* label, const Space& space, std::int64_t rows, int clusters,
                  const Kernel& kernel) {
  using Order = Kokkos::Rank<2, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
  using Elements = Kokkos::MDRangePolicy<Space, Order, Kokkos::IndexType<std::int64_t>>;
  // An older Kokkos may ask for more than the 65,535 blocks of a grid's y, and then runs nothing.
  const std::int64_t slab = KOKKOS_VERSION < 40500 ? std::int64_t{65535} * side : rows;
  for (std::int64_t first = 0; first < rows; first += slab) {
    const typename Elements::point_type lower{0, first};
    const typename Elements::point_type upper{clusters, smaller(first + slab, rows)};
    Kokkos::parallel_for(label, Elements(space, lower, upper, {side, side}), kernel);
  }
}

template <class Real, class Space>
void fcm_membership_direct(const Space& space,
                           const BufferView<const Real**, Space, Kokkos::RandomAccess>& d,
                           const BufferView<Real**, Space>& u, const int* running) {
  const int clusters = d.extent_int(1);
  const auto kernel = KOKKOS_LAMBDA(int k, std::int64_t row) {
    if (running != nullptr && *running == 0) return;

    // Find the thread's element. The policy tests the bounds.
    const Real own = d(row, k);
    Real sum = 0;
    if (own == 0) {
      for (int i = 0; i < clusters; ++i) sum += d(row, i) == 0 ? 1 : 0;
    } else {
      for (int i = 0; i < clusters; ++i) sum += std::fabs(own / d(row, i));
    }
    u(row, k) = 1 / sum;
  };
  for_elements("fcm_membership_direct", space, d.extent(0), clusters, kernel);
}

template <class Real, class Space>
void fcm_distance_direct(const Space& space, const Clustering<Real>& job,
                         const BufferView<Real**, Space>& d, int iteration) {
  const BufferView<const Real**, Space> points(job.points, job.rows, job.features);
  const BufferView<const Real**, Space> centres(job.centres, job.clusters, job.features);
  const int* running = job.running + iteration;
  const int features = job.features;
  const auto kernel = KOKKOS_LAMBDA(int k, std::int64_t row) {
    if (*running == 0) return;

    // Measure one point against one centre.
    Real sum = 0;
    for (int f = 0; f < features; ++f) sum = add_square(sum, points(row, f), centres(k, f));
    d(row, k) = sum;
  };
  for_elements("fcm_distance_direct", space, job.rows, job.clusters, kernel);
}

/// Sums u^2 times each coordinate and 1, or for the objective u^2 d, over one chunk. A team's
/// threads are CUDA's y, and their vector lanes its x. `parallel_reduce` would add in its own
/// order.
template <class Real, bool is_objective, class Space>
void fcm_sums_direct(const Space& space, int team_size, const Clustering<Real>& job,
                     const BufferView<Real**, Space>& d, Real* chunk_sums, int iteration) {
  using Lanes = ScratchView<Real[side][side], Space>;
  const int columns = job.clusters * (is_objective ? 1 : job.features + 1);
  const int column_blocks = divide_up(columns, side);
  const BufferView<const Real**, Space> points(job.points, job.rows, job.features);
  const BufferView<const Real**, Space> membership(job.membership, job.rows, job.clusters);
  const BufferView<Real**, Space> sums(chunk_sums, columns, job.chunks);
  const auto kernel = KOKKOS_LAMBDA(const Team<Space>& team) {
    const Lanes lanes(team.team_scratch(0));
    if (job.running[iteration] == 0) return;
    const int per_cluster = is_objective ? 1 : job.features + 1;
    const int chunk = team.league_rank() / column_blocks;
    const int first_column = team.league_rank() % column_blocks * side;
    const std::int64_t first = std::int64_t{chunk} * chunk_rows;
    const std::int64_t end = smaller(first + chunk_rows, job.rows);

    // Add every 16th row of the chunk, for one cluster and feature.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, int{side}), [&](int lane) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, int{side}), [&](int x) {
        const int column = first_column + x;
        const int k = column / per_cluster;
        const int f = column % per_cluster;
        Real sum = 0;
        for (std::int64_t row = first + lane; row < end && column < columns; row += side) {
          const Real u = membership(row, k);
          const Real value = is_objective ? d(row, k) : f < job.features ? points(row, f) : 1;
          sum = fused(u * u, value, sum);
        }
        lanes(lane, x) = sum;
      });
    });
    team.team_barrier();

    // Add the lanes as a tree.
    for (int pairs = side / 2; pairs > 0; pairs /= 2) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, pairs), [&](int lane) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, int{side}),
                             [&](int x) { lanes(lane, x) += lanes(lane + pairs, x); });
      });
      team.team_barrier();
    }
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, int{side}), [&](int x) {
      // Kokkos 5 finds an offset in the indices' type, and there may be over 2^31 sums.
      const std::int64_t column = first_column + x;
      if (column < columns) sums(column, chunk) = lanes(0, x);
    });
  };
  Kokkos::TeamPolicy<Space> teams(space, league_of(std::int64_t{job.chunks} * column_blocks),
                                  team_size, side);
  teams.set_scratch_size(0, Kokkos::PerTeam(Lanes::shmem_size()));
  Kokkos::parallel_for("fcm_sums_direct", teams, kernel);
}

template <class Real, class Space>
Launch prepare_membership(Workspace& workspace, const Space& space) {
  const auto d = input_view<BufferView<const Real**, Space>>(workspace, "distance");
  const auto u = output_view<BufferView<Real**, Space>>(workspace, "membership");

  return [=] { fcm_membership_direct<Real, Space>(space, d, u, nullptr); };
}

template <class Real, class Space>
Launch prepare_cluster(Workspace& workspace, const Space& space) {
  const Clustering<Real> job(workspace);
  const BufferView<Real**, Space> u(job.membership, job.rows, job.clusters);
  const BufferView<Real**, Space> d(
      workspace.temporary<Real>("distance", job.rows * job.clusters).data, job.rows, job.clusters);
  const auto parts = as_view<BufferView<Real*, Space>>(
      workspace.temporary<Real>("objective_parts", std::int64_t{job.clusters} * job.chunks));
  const int team_size = team_size_for<Space>(workspace, side);

  const auto memberships = [=](int iteration) {
    fcm_distance_direct(space, job, d, iteration);
    fcm_membership_direct<Real, Space>(space, d, u, job.running + iteration);
  };
  const auto sum_chunks = [=](int iteration) {
    memberships(iteration);
    fcm_sums_direct<Real, false>(space, team_size, job, d, job.partials, iteration);
  };
  const auto finish = [=] {
    memberships(job.iterations);
    fcm_sums_direct<Real, true>(space, team_size, job, d, parts.data(), job.iterations);
  };
  return kokkos::iterate(workspace, space, job, parts, sum_chunks, finish);
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace, [&](auto real) {
      using Real = decltype(real);
      return is_clustering(workspace.parameters()) ? prepare_cluster<Real>(workspace, space)
                                                   : prepare_membership<Real>(workspace, space);
    });
  });
}

}  // namespace parity::fcm
