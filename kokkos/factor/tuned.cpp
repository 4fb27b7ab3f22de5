// Teams claim chunks of a wheel's candidates in rising order, and test them with no division.
#include "kokkos/factor/flag.hpp"
#include "scenarios/factor/wheel.hpp"

namespace parity::factor {
namespace {

template <class Space>
struct FactorTunedStart {
  BufferView<const Number*, Space> number;
  BufferView<Number*, Space> factor;
  BufferView<unsigned*, Space> next_chunk;

  KOKKOS_FUNCTION void operator()(int i) const {
    // Try the wheel's own primes, which its spokes leave out.
    factor(i) = wheel_factor(number(i));
    next_chunk(i) = 0;
  }
};

template <class Space>
struct FactorTunedSearch {
  using Staged = ScratchView<std::uint16_t[wheel_entries], Space>;
  using Claimed = ScratchView<Chunk, Space>;

  BufferView<const Number*, Space> number;
  BufferView<Number*, Space> factor;
  BufferView<unsigned*, Space> next_chunk;
  BufferView<const std::uint16_t*, Space> wheel;
  unsigned count;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Staged staged(team.team_scratch(0));
    const Claimed claimed(team.team_scratch(0));
    // Neighbouring teams take different numbers, so that late teams join the unfinished ones.
    const unsigned i = team.league_rank() % count;
    const Number n = number(i);
    const std::uint32_t root = integer_root(n);

    // Stage the wheel. The first barrier below covers it.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, wheel_entries),
                         [&](int k) { staged(k) = wheel(k); });

    while (true) {
      // Claim the next chunk. One thread reads the flag, so the whole team stops together.
      if (team.team_rank() == 0) {
        const unsigned index = Kokkos::atomic_fetch_add(&next_chunk(i), 1U);
        claimed() = chunk_at(index, root, read_flag(factor(i)));
      }
      team.team_barrier();
      const Chunk chunk = claimed();
      if (chunk.start >= chunk.last) return;

      // Test each spoke on every lap or turn. The barrier keeps `claimed` until all have read it.
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, groups), [&](int group) {
        const Number divisor = divisor_in_group(n, chunk, staged.data(), group);
        if (divisor != 0) Kokkos::atomic_fetch_min(&factor(i), divisor);
      });
      team.team_barrier();
    }
  }
};

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  using Search = FactorTunedSearch<Space>;
  const auto number = input_view<BufferView<const Number*, Space>>(workspace, "number");
  const auto factor = output_view<BufferView<Number*, Space>>(workspace, "factor");
  const auto count = static_cast<int>(number.size());
  const auto next_chunk =
      as_view<BufferView<unsigned*, Space>>(workspace.temporary<unsigned>("next_chunk", count));
  const auto wheel =
      as_view<BufferView<const std::uint16_t*, Space>>(workspace.constant("wheel", make_wheel()));
  const Grid grid = tuned_grid(workspace);

  const FactorTunedStart<Space> start{number, factor, next_chunk};
  const Search search{number, factor, next_chunk, wheel, static_cast<unsigned>(count)};
  const Kokkos::RangePolicy<Space> numbers(space, 0, count);
  const auto searches = teams<most_threads>(
      workspace, space, grid.blocks * count,
      Search::Staged::shmem_size() + Search::Claimed::shmem_size(), grid.threads);
  return [=] {
    if (count == 0) return;
    Kokkos::parallel_for("factor_tuned_start", numbers, start);
    Kokkos::parallel_for("factor_tuned_search", searches, search);
  };
}

}  // namespace

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::factor
