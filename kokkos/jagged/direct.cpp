// A team streams row j through scratch, and each of its threads walks another row i.
#include "kokkos/support.hpp"
#include "scenarios/jagged/contract.hpp"

namespace parity::jagged {
namespace {

constexpr int team_rows = 256;

template <class Space>
void jagged_direct(Kokkos::TeamPolicy<Space> teams,
                   const BufferView<const std::int64_t*, Space>& offset,
                   const BufferView<const std::int64_t*, Space>& time,
                   const BufferView<const double*, Space>& value,
                   const BufferView<const double*, Space>& weight,
                   const BufferView<double**, Space>& covariance,
                   const BufferView<double**, Space>& overlap, int rows) {
  using Times = ScratchView<std::int64_t[direct_tile + 1], Space>;
  using Reals = ScratchView<double[direct_tile + 1], Space>;
  const auto kernel = KOKKOS_LAMBDA(const Team<Space>& team) {
    const Times tile_time(team.team_scratch(0));
    const Reals tile_increment(team.team_scratch(0));
    const Reals tile_weight(team.team_scratch(0));
    const int j = team.league_rank() % rows;
    const int first_row = team.league_rank() / rows * team_rows;
    const int end_row = rows - first_row < team_rows ? rows : first_row + team_rows;

    // A host's smaller team takes several rounds. They hold barriers, which a nested range may not,
    // so a thread finds its row by its rank.
    for (int round_row = first_row; round_row < end_row; round_row += team.team_size()) {
      const int i = round_row + team.team_rank();

      // Start each row at its first interval. A thread without a row still meets every barrier.
      const std::int64_t end = i < end_row ? offset(i + 1) : 0;
      std::int64_t k = i < end_row ? offset(i) + 1 : 0;
      Amounts sum{0, 0};

      const std::int64_t last = offset(j + 1) - 1;
      for (std::int64_t first = offset(j); first < last; first += direct_tile) {
        const int count = last - first < direct_tile ? static_cast<int>(last - first) : direct_tile;

        // Load the tile together. The team decides when, never a thread inside its own loop.
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count + 1), [&](int m) {
          tile_time(m) = time(first + m);
          tile_increment(m) = m > 0 ? value(first + m) - value(first + m - 1) : 0;
          tile_weight(m) = weight(first + m);
        });
        team.team_barrier();

        // Walk to the tile's end. An interval that reaches past it goes on in the next tile.
        for (int behind = 1; k < end; ++k) {
          const std::int64_t start = time(k - 1);
          const std::int64_t stop = time(k);
          const Amounts own{value(k) - value(k - 1), weight(k)};
          while (behind <= count && tile_time(behind) <= start) ++behind;
          for (int m = behind; m <= count && tile_time(m - 1) < stop; ++m) {
            sum = add_products(sum, own, {tile_increment(m), tile_weight(m)});
          }
          if (stop >= tile_time(count)) break;
        }
        team.team_barrier();
      }

      // Write the sums. Kokkos 5 finds an offset in the indices' type, too short in an int.
      if (i < end_row) {
        covariance(std::int64_t{i}, j) = sum.value;
        overlap(std::int64_t{i}, j) = sum.weight;
      }
    }
  };
  teams.set_scratch_size(0, Kokkos::PerTeam(Times::shmem_size() + 2 * Reals::shmem_size()));
  Kokkos::parallel_for("jagged_direct", teams, kernel);
}

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const auto offset = input_view<BufferView<const std::int64_t*, Space>>(workspace, "offset");
  const auto time = input_view<BufferView<const std::int64_t*, Space>>(workspace, "time");
  const auto value = input_view<BufferView<const double*, Space>>(workspace, "value");
  const auto weight = input_view<BufferView<const double*, Space>>(workspace, "weight");
  const auto covariance = output_view<BufferView<double**, Space>>(workspace, "covariance");
  const auto overlap = output_view<BufferView<double**, Space>>(workspace, "overlap");
  const int rows = static_cast<int>(offset.size()) - 1;
  const Kokkos::TeamPolicy<Space> teams(space, rows * divide_up(rows, team_rows),
                                        team_size_for<Space>(workspace, team_rows));

  return [=] { jagged_direct(teams, offset, time, value, weight, covariance, overlap, rows); };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::jagged
