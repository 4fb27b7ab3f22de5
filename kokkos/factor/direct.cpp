// Thread t tries the divisors 2 + t, 2 + t + stride, ... with %, until the flag stops it.
#include "kokkos/factor/flag.hpp"

namespace parity::factor {
namespace {

template <class Space>
struct FactorDirectStart {
  BufferView<const Number*, Space> number;
  BufferView<Number*, Space> factor;

  KOKKOS_FUNCTION void operator()(int i) const {
    // Start each flag at the number itself, which is the answer for a prime.
    factor(i) = number(i);
  }
};

template <class Space>
struct FactorDirectSearch {
  BufferView<const Number*, Space> number;
  BufferView<Number*, Space> factor;
  int count;
  int threads;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    const Number stride = static_cast<Number>(team.league_size()) * threads;
    const Number team_first = 2 + static_cast<Number>(team.league_rank()) * threads;

    // Try divisors up to the root, and only those below the smallest found so far.
    for (int i = 0; i < count; ++i) {
      const Number n = number(i);
      const Number root = integer_root(n);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, threads), [&](int thread) {
        for (Number d = team_first + thread; d <= root && d < poll_flag(factor(i)); d += stride) {
          if (n % d == 0) Kokkos::atomic_fetch_min(&factor(i), d);
        }
      });
    }
  }
};

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const auto number = input_view<BufferView<const Number*, Space>>(workspace, "number");
  const auto factor = output_view<BufferView<Number*, Space>>(workspace, "factor");
  const auto count = static_cast<int>(number.size());
  const Grid grid = direct_grid(workspace);

  const FactorDirectStart<Space> start{number, factor};
  const FactorDirectSearch<Space> search{number, factor, count, grid.threads};
  const Kokkos::RangePolicy<Space> numbers(space, 0, count);
  const Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<most_threads>> teams(
      space, grid.blocks, team_size_for<Space>(workspace, grid.threads));
  return [=] {
    if (count == 0) return;
    Kokkos::parallel_for("factor_direct_start", numbers, start);
    Kokkos::parallel_for("factor_direct_search", teams, search);
  };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::factor
