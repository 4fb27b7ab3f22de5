// Thread t tries the divisors 2 + t, 2 + t + stride, ... with %, until the flag stops it.
#include "kokkos/factor/flag.hpp"

namespace parity::factor {
namespace {

template <class Space>
void factor_direct_start(const Space& space, const BufferView<const Number*, Space>& number,
                         const BufferView<Number*, Space>& factor, int count) {
  const auto kernel = KOKKOS_LAMBDA(int i) {
    // Start each flag at the number itself, which is the answer for a prime.
    factor(i) = number(i);
  };
  Kokkos::parallel_for("factor_direct_start", Kokkos::RangePolicy<Space>(space, 0, count), kernel);
}

/// Threads share nothing but the flag, so a flat range takes the place of CUDA's grid.
template <class Space>
void factor_direct_search(const Space& space, const BufferView<const Number*, Space>& number,
                          const BufferView<Number*, Space>& factor, int count, Grid grid) {
  const Number stride = static_cast<Number>(grid.blocks) * grid.threads;
  const auto kernel = KOKKOS_LAMBDA(Number first) {
    // Try divisors up to the root, and only those below the smallest found so far.
    for (int i = 0; i < count; ++i) {
      const Number n = number(i);
      const Number root = integer_root(n);
      for (Number d = first; d <= root && d < poll_flag(factor(i));) {
        for (const Number last = end_of_run(d, stride, root); d <= last; d += stride) {
          if (n % d == 0) lower_flag(factor(i), d);
        }
      }
    }
  };
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> firsts(space, 2, 2 + stride);
  Kokkos::parallel_for("factor_direct_search", firsts, kernel);
}

template <class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  const auto number = input_view<BufferView<const Number*, Space>>(workspace, "number");
  const auto factor = output_view<BufferView<Number*, Space>>(workspace, "factor");
  const auto count = static_cast<int>(number.size());
  const Grid grid = direct_grid(workspace);

  return [=] {
    if (count == 0) return;
    factor_direct_start(space, number, factor, count);
    factor_direct_search(space, number, factor, count, grid);
  };
}

}  // namespace

Launch kokkos_direct(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) { return prepare(workspace, space); });
}

}  // namespace parity::factor
