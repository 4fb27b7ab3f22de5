// The same tiles, moved in 16-byte packs with several loads in flight per thread.
#include "kokkos/support.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {
namespace {

constexpr int threads = 256;
// Two packs a thread keep enough bytes in flight to cover the latency of device memory.
constexpr int most_packs = 512;

/// The pack that starts at x[first], with zero beyond both ends of x.
template <class Real>
KOKKOS_INLINE_FUNCTION Pack<Real> load_pack(const Real* x, std::int64_t first, std::int64_t n) {
  constexpr int width = Pack<Real>::size;
  if (first >= 0 && first + width <= n) return *reinterpret_cast<const Pack<Real>*>(&x[first]);
  Pack<Real> pack;
  PARITY_UNROLL
  for (int k = 0; k < width; ++k) pack.element[k] = first >= 0 && first + k < n ? x[first + k] : 0;
  return pack;
}

template <class Real>
KOKKOS_INLINE_FUNCTION void store_pack(Real* y, std::int64_t first, std::int64_t n,
                                       const Pack<Real>& pack) {
  constexpr int width = Pack<Real>::size;
  if (first + width <= n) {
    *reinterpret_cast<Pack<Real>*>(&y[first]) = pack;
    return;
  }
  PARITY_UNROLL
  for (int k = 0; k < width; ++k) {
    if (first + k < n) y[first + k] = pack.element[k];
  }
}

template <class Real, class Space>
struct StencilTuned {
  using Staged = ScratchView<Pack<Real>[most_packs + 2], Space>;

  BufferView<const Real*, Space> x;
  BufferView<Real*, Space> y;
  std::int64_t n;
  int packs;
  Weights<Real> weights;

  KOKKOS_FUNCTION void operator()(const Team<Space>& team) const {
    constexpr int width = Pack<Real>::size;
    constexpr int steps = most_packs / threads;
    const Staged staged(team.team_scratch(0));
    const std::int64_t first = std::int64_t{team.league_rank()} * packs * width;

    // Load into registers first, so that all of a thread's loads are in flight together.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, threads), [&](int thread) {
      Pack<Real> own[steps];
      PARITY_UNROLL
      for (int step = 0; step < steps; ++step) {
        const int pack = step * threads + thread;
        if (pack < packs) own[step] = load_pack(x.data(), first + pack * width, n);
      }

      // Stage the tile between one pack of halo on each side.
      if (thread == 0) staged(0) = load_pack(x.data(), first - width, n);
      if (thread == threads - 1) staged(packs + 1) = load_pack(x.data(), first + packs * width, n);
      PARITY_UNROLL
      for (int step = 0; step < steps; ++step) {
        const int pack = step * threads + thread;
        if (pack < packs) staged(pack + 1) = own[step];
      }
    });
    team.team_barrier();

    // Compute a pack from its own numbers and two from each neighbour.
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, packs), [&](int pack) {
      const Pack<Real> own = staged(pack + 1);
      const Pack<Real> sums = weighted_sums(weights, staged(pack), own, staged(pack + 2));
      store_pack(y.data(), first + pack * width, n, sums);
    });
  }
};

template <class Real, class Space>
Launch prepare(Workspace& workspace, const Space& space) {
  constexpr int width = Pack<Real>::size;
  const auto x = input_view<BufferView<const Real*, Space>>(workspace, "x");
  const auto y = output_view<BufferView<Real*, Space>>(workspace, "y");
  const auto weights = weights_of<Real>(workspace.parameters());
  const int packs = divide_up(tile_of(workspace.parameters(), most_packs * width), width);
  const auto n = static_cast<std::int64_t>(x.size());
  const auto tiles = divide_up<std::int64_t>(n, packs * width);

  using Kernel = StencilTuned<Real, Space>;
  const Kernel kernel{x, y, n, packs, weights};
  const auto policy = teams<threads>(workspace, space, tiles, Kernel::Staged::shmem_size());
  return [=] { Kokkos::parallel_for("stencil_tuned", policy, kernel); };
}

}  // namespace

Launch kokkos_tuned(Workspace& workspace) {
  return with_space(workspace, [&](const auto& space) {
    return with_precision(workspace,
                          [&](auto real) { return prepare<decltype(real)>(workspace, space); });
  });
}

}  // namespace parity::stencil
