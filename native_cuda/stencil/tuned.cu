// The same tiles, moved in 16-byte packs with several loads in flight per thread.
#include "parity/cuda.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {
namespace {

constexpr int block_size = 256;
// Two packs a thread keep enough bytes in flight to cover the latency of device memory.
constexpr int most_packs = 512;

/// The pack that starts at x[first], with zero beyond both ends of x.
template <class Real>
__device__ Pack<Real> load_pack(const Real* x, std::int64_t first, std::int64_t n) {
  constexpr int width = Pack<Real>::size;
  if (first >= 0 && first + width <= n) return *reinterpret_cast<const Pack<Real>*>(&x[first]);
  Pack<Real> pack;
  PARITY_UNROLL
  for (int k = 0; k < width; ++k) pack.element[k] = first >= 0 && first + k < n ? x[first + k] : 0;
  return pack;
}

template <class Real>
__device__ void store_pack(Real* y, std::int64_t first, std::int64_t n, const Pack<Real>& pack) {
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

template <class Real>
__global__ void __launch_bounds__(block_size)
    stencil_tuned(const Real* x, Real* y, std::int64_t n, int packs, Weights<Real> weights) {
  constexpr int width = Pack<Real>::size;
  constexpr int steps = most_packs / block_size;
  __shared__ Pack<Real> staged[most_packs + 2];
  const int thread = threadIdx.x;
  const std::int64_t first = std::int64_t{blockIdx.x} * packs * width;

  // Load into registers first, so that all of a thread's loads are in flight together.
  Pack<Real> own[steps];
  PARITY_UNROLL
  for (int step = 0; step < steps; ++step) {
    const int pack = step * block_size + thread;
    if (pack < packs) own[step] = load_pack(x, first + pack * width, n);
  }

  // Stage the tile between one pack of halo on each side.
  if (thread == 0) staged[0] = load_pack(x, first - width, n);
  if (thread == block_size - 1) staged[packs + 1] = load_pack(x, first + packs * width, n);
  PARITY_UNROLL
  for (int step = 0; step < steps; ++step) {
    const int pack = step * block_size + thread;
    if (pack < packs) staged[pack + 1] = own[step];
  }
  __syncthreads();

  // Compute a pack from the thread's own numbers and two from each neighbour.
  PARITY_UNROLL
  for (int step = 0; step < steps; ++step) {
    const int pack = step * block_size + thread;
    if (pack >= packs) break;
    const Pack<Real> sums = weighted_sums(weights, staged[pack], own[step], staged[pack + 2]);
    store_pack(y, first + pack * width, n, sums);
  }
}

template <class Real>
Launch prepare(Workspace& workspace) {
  constexpr int width = Pack<Real>::size;
  const auto x = workspace.input<Real>("x");
  const auto y = workspace.output<Real>("y");
  const auto weights = weights_of<Real>(workspace.parameters());
  const int packs = divide_up(tile_of(workspace.parameters(), most_packs * width), width);
  const auto tiles = static_cast<unsigned>(divide_up<std::int64_t>(x.size, packs * width));

  return [=, stream = workspace.stream()] {
    if (tiles == 0) return;
    stencil_tuned<Real><<<tiles, block_size, 0, stream>>>(x, y, x.size, packs, weights);
    check_launch("stencil_tuned");
  };
}

}  // namespace

Launch cuda_tuned(Workspace& workspace) {
  return with_precision(workspace, [&](auto real) { return prepare<decltype(real)>(workspace); });
}

}  // namespace parity::stencil
