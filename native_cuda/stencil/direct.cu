// One block per tile, one thread per number.
#include "parity/cuda.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity::stencil {
namespace {

template <class Real>
__global__ void stencil_direct(const Real* x, Real* y, std::int64_t n, int tile,
                               Weights<Real> weights) {
  extern __shared__ __align__(8) unsigned char shared[];
  Real* staged = reinterpret_cast<Real*>(shared);
  const std::int64_t first = std::int64_t{blockIdx.x} * tile;

  // Load the tile and its halo. Neighbouring threads read neighbouring numbers.
  for (int slot = threadIdx.x; slot < tile + 2 * halo; slot += blockDim.x) {
    const std::int64_t source = first + slot - halo;
    staged[slot] = source >= 0 && source < n ? x[source] : Real{0};
  }
  __syncthreads();

  // Compute each number from the five staged around it.
  const int slot = threadIdx.x;
  if (first + slot < n) y[first + slot] = weighted_sum(weights, &staged[slot]);
}

template <class Real>
Launch prepare(Workspace& workspace) {
  const auto x = workspace.input<Real>("x");
  const auto y = workspace.output<Real>("y");
  const auto weights = weights_of<Real>(workspace.parameters());
  const int tile = tile_of(workspace.parameters(), direct_default_tile);
  const auto tiles = static_cast<unsigned>(divide_up<std::int64_t>(x.size, tile));
  const std::size_t shared_bytes = (tile + 2 * halo) * sizeof(Real);

  return [=, stream = workspace.stream()] {
    if (tiles == 0) return;
    stencil_direct<Real><<<tiles, tile, shared_bytes, stream>>>(x, y, x.size, tile, weights);
    check_launch("stencil_direct");
  };
}

}  // namespace

Launch cuda_direct(Workspace& workspace) {
  return with_precision(workspace, [&](auto real) { return prepare<decltype(real)>(workspace); });
}

}  // namespace parity::stencil
