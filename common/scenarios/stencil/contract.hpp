// y[i] = sum over k = 0..4 of weights[k] * x[i + k - 2], with zero beyond both ends of x.
// Both variants compute it as `weighted_sum` does, so they also agree with each other.
#pragma once

#include "parity/scenario.hpp"
#include "scenarios/portable.hpp"

namespace parity::stencil {

inline constexpr int halo = 2;
inline constexpr int taps = 2 * halo + 1;
inline constexpr int direct_default_tile = 256;

template <class Real>
struct Weights {
  Real weight[taps];
};

/// One product, then four fused multiply-adds, left to right.
template <class Real>
PARITY_FUNCTION Real weighted_sum(const Weights<Real>& weights, const Real* window) {
  Real sum = weights.weight[0] * window[0];
  PARITY_UNROLL
  for (int k = 1; k < taps; ++k) sum = fused(weights.weight[k], window[k], sum);
  return sum;
}

/// `weighted_sum` for every number of `own`.
template <class Real>
PARITY_FUNCTION Pack<Real> weighted_sums(const Weights<Real>& weights, const Pack<Real>& before,
                                         const Pack<Real>& own, const Pack<Real>& after) {
  constexpr int width = Pack<Real>::size;
  Real window[width + 2 * halo];
  PARITY_UNROLL
  for (int k = 0; k < width + 2 * halo; ++k) {
    window[k] = k < halo           ? before.element[width - halo + k]
                : k < halo + width ? own.element[k - halo]
                                   : after.element[k - halo - width];
  }
  Pack<Real> sums;
  PARITY_UNROLL
  for (int k = 0; k < width; ++k) sums.element[k] = weighted_sum(weights, &window[k]);
  return sums;
}

template <class Real>
Weights<Real> weights_of(const Parameters& parameters) {
  const std::vector<double> values = parameters.reals("weights");
  Weights<Real> weights{};
  for (int k = 0; k < taps; ++k) weights.weight[k] = static_cast<Real>(values[k]);
  return weights;
}

inline int tile_of(const Parameters& parameters, int default_tile) {
  return parameters.is_auto("tile") ? default_tile : static_cast<int>(parameters.integer("tile"));
}

Scenario scenario();
Reference reference(const Problem& problem);

Launch cuda_direct(Workspace& workspace);
Launch cuda_tuned(Workspace& workspace);
Launch kokkos_direct(Workspace& workspace);
Launch kokkos_tuned(Workspace& workspace);

}  // namespace parity::stencil
