// A team streams row j through scratch, and each of its threads walks another row i.
#include "jagged/contract.hpp"
#include "kokkos/support.hpp"

namespace parity::jagged {
namespace {

constexpr int team_rows = 256;

template <class Space>
struct JaggedDirect {
  using Integers = ScratchView<std::int64_t*, Space>;
  using Reals = ScratchView<double*, Space>;

  BufferView<const std::int64_t*, Space> offset;
  BufferView<const std::int64_t*, Space> time;
  BufferView<const double*, Space> value;
  BufferView<const double*, Space> weight;
  BufferView<double**, Space> covariance;
  BufferView<double**, Space> overlap;
  int rows;

  static std::size_t scratch_bytes() {
    return Integers::shmem_size(direct_tile + 1) + 2 * Reals::shmem_size(direct_tile + 1) +
           Integers::shmem_size(team_rows) + 2 * Reals::shmem_size(team_rows);
  }

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Integers tile_time(team.team_scratch(0), direct_tile + 1);
    const Reals tile_increment(team.team_scratch(0), direct_tile + 1);
    const Reals tile_weight(team.team_scratch(0), direct_tile + 1);
    // A thread may have several rows, so what CUDA keeps in registers between tiles is here.
    const Integers cursor(team.team_scratch(0), team_rows);
    const Reals value_sum(team.team_scratch(0), team_rows);
    const Reals weight_sum(team.team_scratch(0), team_rows);
    const int j = team.league_rank() % rows;
    const int first_row = team.league_rank() / rows * team_rows;
    const int own_rows = rows - first_row < team_rows ? rows - first_row : team_rows;

    // Start each row at its first interval. A thread without a row still meets every barrier.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, own_rows), [&](int slot) {
      cursor(slot) = offset(first_row + slot) + 1;
      value_sum(slot) = weight_sum(slot) = 0;
    });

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
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, own_rows), [&](int slot) {
        const std::int64_t end = offset(first_row + slot + 1);
        std::int64_t k = cursor(slot);
        Amounts sum{value_sum(slot), weight_sum(slot)};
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
        cursor(slot) = k;
        value_sum(slot) = sum.value;
        weight_sum(slot) = sum.weight;
      });
      team.team_barrier();
    }

    // Write the sums.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, own_rows), [&](int slot) {
      // Kokkos 5 finds an offset in the indices' type, and an int's ends at 46,340 rows.
      const std::int64_t i = first_row + slot;
      covariance(i, j) = value_sum(slot);
      overlap(i, j) = weight_sum(slot);
    });
  }
};

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const auto offset = input_view<BufferView<const std::int64_t*, Space>>(workspace, "offset");
  const auto time = input_view<BufferView<const std::int64_t*, Space>>(workspace, "time");
  const auto value = input_view<BufferView<const double*, Space>>(workspace, "value");
  const auto weight = input_view<BufferView<const double*, Space>>(workspace, "weight");
  const auto covariance = output_view<BufferView<double**, Space>>(workspace, "covariance");
  const auto overlap = output_view<BufferView<double**, Space>>(workspace, "overlap");
  const int rows = static_cast<int>(offset.size()) - 1;
  const int teams = rows * divide_up(rows, team_rows);

  const JaggedDirect<Space> kernel{offset, time, value, weight, covariance, overlap, rows};
  Kokkos::TeamPolicy<Space> policy(space, teams, team_size_for<Space>(workspace, team_rows));
  policy.set_scratch_size(0, Kokkos::PerTeam(JaggedDirect<Space>::scratch_bytes()));
  return [=] { Kokkos::parallel_for("jagged_direct", policy, kernel); };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::jagged
