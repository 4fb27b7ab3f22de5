// What every kernel reads and writes.
#pragma once

#include "parity/cuda.hpp"
#include "scenarios/particles/contract.hpp"

namespace parity::particles {

template <class Real>
struct CudaBuffers {
  explicit CudaBuffers(Workspace& workspace)
      : sorted(workspace.input<Real>("sorted")),
        start(workspace.input<int>("start")),
        origin(workspace.input<int>("origin")),
        force(workspace.output<Real>("force")),
        energy(workspace.output<Real>("energy")),
        virial(workspace.output<Real>("virial")),
        partners(workspace.output<int>("partners")) {}

  __device__ Vector<Real> position(std::int64_t particle) const {
    return {sorted[3 * particle], sorted[3 * particle + 1], sorted[3 * particle + 2]};
  }

  /// Writes a sorted particle's results at its place in the input.
  __device__ void store(int particle, const Sums<Real>& sums) const {
    const std::int64_t target = origin[particle];
    const Vector<Real> total = sums.force();
    force[3 * target] = total.x;
    force[3 * target + 1] = total.y;
    force[3 * target + 2] = total.z;
    energy[target] = sums.energy();
    virial[target] = sums.virial();
    partners[target] = sums.partners;
  }

  const Real* sorted;
  const int* start;
  const int* origin;
  Real* force;
  Real* energy;
  Real* virial;
  int* partners;
};

/// The runs of sorted particles that the tuned blocks own, and each particle's cell.
struct CudaTiles {
  explicit CudaTiles(Workspace& workspace)
      : bounds(workspace.input<int>("tile")), cell(workspace.input<int>("cell")) {}

  const int* bounds;
  const int* cell;
};

}  // namespace parity::particles
