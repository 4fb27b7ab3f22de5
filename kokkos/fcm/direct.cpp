// One thread per element in 16 x 16 teams, and a kernel for each step of an iteration.
#include "kokkos/fcm/centres.hpp"

namespace parity::fcm {
namespace {

constexpr int side = direct_side;

/// Calls `body(y, x)` over a square: the team's threads are CUDA's y, their vector lanes its x.
template <class Member, class Body>
KOKKOS_INLINE_FUNCTION void for_square(const Member& team, int height, const Body& body) {
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, height), [&](int y) {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, int{side}), [&](int x) { body(y, x); });
  });
}

template <class Real, class Space>
struct FcmMembershipDirect {
  BufferView<const Real**, Space, Kokkos::RandomAccess> d;
  BufferView<Real**, Space> u;
  std::int64_t rows;
  int clusters;
  int row_blocks;
  const int* running;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    if (running != nullptr && *running == 0) return;

    // Find the thread's element. Teams overhang the matrix, so both tests are < and not <=.
    for_square(team, side, [&](int y, int x) {
      const std::int64_t row = std::int64_t{team.league_rank() % row_blocks} * side + y;
      const int k = team.league_rank() / row_blocks * side + x;
      if (row < rows && k < clusters) {
        const Real own = d(row, k);
        Real sum = 0;
        if (own == 0) {
          for (int i = 0; i < clusters; ++i) sum += d(row, i) == 0 ? 1 : 0;
        } else {
          for (int i = 0; i < clusters; ++i) sum += std::fabs(own / d(row, i));
        }
        u(row, k) = 1 / sum;
      }
    });
  }
};

template <class Real, class Space>
struct FcmDistanceDirect {
  Clustering<Real> job;
  BufferView<const Real**, Space> points;
  BufferView<const Real**, Space> centres;
  BufferView<Real**, Space> d;
  int row_blocks;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    if (job.running[iteration] == 0) return;

    // Measure one point against one centre.
    for_square(team, side, [&](int y, int x) {
      const std::int64_t row = std::int64_t{team.league_rank() % row_blocks} * side + y;
      const int k = team.league_rank() / row_blocks * side + x;
      if (row < job.rows && k < job.clusters) {
        Real sum = 0;
        for (int f = 0; f < job.features; ++f) {
          sum = add_square(sum, points(row, f), centres(k, f));
        }
        d(row, k) = sum;
      }
    });
  }
};

/// Sums u^2 times each coordinate and 1, or for the objective u^2 d, over one chunk.
template <class Real, class Space, bool is_objective>
struct FcmSumsDirect {
  using Lanes = ScratchView<Real[side][side], Space>;

  Clustering<Real> job;
  BufferView<const Real**, Space> points;
  BufferView<const Real**, Space> membership;
  BufferView<const Real**, Space> d;
  BufferView<Real**, Space> sums;
  int iteration;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Lanes lanes(team.team_scratch(0));
    if (job.running[iteration] == 0) return;
    const int per_cluster = is_objective ? 1 : job.features + 1;
    const int columns = job.clusters * per_cluster;
    const int column_blocks = divide_up(columns, side);
    const int chunk = team.league_rank() / column_blocks;
    const int first_column = team.league_rank() % column_blocks * side;
    const std::int64_t first = std::int64_t{chunk} * chunk_rows;
    const std::int64_t end = smaller(first + chunk_rows, job.rows);

    // Add every 16th row of the chunk, for one cluster and feature.
    for_square(team, side, [&](int lane, int x) {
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
    team.team_barrier();

    // Add the lanes as a tree.
    for (int half = side / 2; half > 0; half /= 2) {
      for_square(team, half, [&](int lane, int x) { lanes(lane, x) += lanes(lane + half, x); });
      team.team_barrier();
    }
    for_square(team, 1, [&](int /*lane*/, int x) {
      // Kokkos 5 finds an offset in the indices' type, and there may be over 2^31 sums.
      const std::int64_t column = first_column + x;
      if (column < columns) sums(column, chunk) = lanes(0, x);
    });
  }
};

/// A league has one dimension, so each kernel splits its rank into CUDA's two.
template <class Space>
Kokkos::TeamPolicy<Space> squares(const Workspace& workspace, const Space& space, int high,
                                  int columns, std::size_t scratch_bytes = 0) {
  Kokkos::TeamPolicy<Space> policy(space, league_of(high * divide_up(columns, side)),
                                   team_size_for<Space>(workspace, side), side);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  return policy;
}

template <class Real, class Space>
Launch prepare_membership(Workspace& workspace, const Space& space) {
  const auto d = input_view<BufferView<const Real**, Space>>(workspace, "distance");
  const auto u = output_view<BufferView<Real**, Space>>(workspace, "membership");
  const auto rows = static_cast<std::int64_t>(d.extent(0));
  const int clusters = d.extent_int(1);
  const auto row_blocks = static_cast<int>(divide_up<std::int64_t>(rows, side));

  const FcmMembershipDirect<Real, Space> kernel{d, u, rows, clusters, row_blocks, nullptr};
  const auto policy = squares(workspace, space, row_blocks, clusters);
  return [=] { Kokkos::parallel_for("fcm_membership_direct", policy, kernel); };
}

template <class Real, class Space>
Launch prepare_cluster(Workspace& workspace, const Space& space) {
  using Matrix = BufferView<Real**, Space>;
  using Sums = FcmSumsDirect<Real, Space, false>;
  using ObjectiveSums = FcmSumsDirect<Real, Space, true>;
  const Clustering<Real> job(workspace);
  const int columns = job.clusters * (job.features + 1);
  const BufferView<const Real**, Space> points(job.points, job.rows, job.features);
  const Matrix centres(job.centres, job.clusters, job.features);
  const Matrix u(job.membership, job.rows, job.clusters);
  const Matrix d(workspace.temporary<Real>("distance", job.rows * job.clusters).data, job.rows,
                 job.clusters);
  const auto parts = as_view<BufferView<Real*, Space>>(
      workspace.temporary<Real>("objective_parts", std::int64_t{job.clusters} * job.chunks));
  const Matrix partials_by_column(job.partials, columns, job.chunks);
  const Matrix parts_by_cluster(parts.data(), job.clusters, job.chunks);

  const auto row_blocks = static_cast<int>(divide_up<std::int64_t>(job.rows, side));
  const std::size_t lanes_bytes = Sums::Lanes::shmem_size();
  const auto elements = squares(workspace, space, row_blocks, job.clusters);
  const auto sums = squares(workspace, space, job.chunks, columns, lanes_bytes);
  const auto objective_sums = squares(workspace, space, job.chunks, job.clusters, lanes_bytes);

  const auto memberships = [=](int iteration) {
    Kokkos::parallel_for(
        "fcm_distance_direct", elements,
        FcmDistanceDirect<Real, Space>{job, points, centres, d, row_blocks, iteration});
    Kokkos::parallel_for("fcm_membership_direct", elements,
                         FcmMembershipDirect<Real, Space>{d, u, job.rows, job.clusters, row_blocks,
                                                          job.running + iteration});
  };
  const auto sum_chunks = [=](int iteration) {
    memberships(iteration);
    Kokkos::parallel_for("fcm_sums_direct", sums,
                         Sums{job, points, u, d, partials_by_column, iteration});
  };
  const auto finish = [=] {
    memberships(job.iterations);
    Kokkos::parallel_for("fcm_sums_direct", objective_sums,
                         ObjectiveSums{job, points, u, d, parts_by_cluster, job.iterations});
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
