// What every kernel reads and writes.
#pragma once

#include "kokkos/support.hpp"
#include "scenarios/particles/contract.hpp"

namespace parity::particles {

/// A View of rank 2 reads its stride at run time, even for a fixed extent, so these are flat.
template <class Space, class T>
BufferView<T*, Space> flat(const Buffer<T>& buffer) {
  return BufferView<T*, Space>(buffer.data, buffer.size);
}

template <class Real, class Space>
struct KokkosBuffers {
  explicit KokkosBuffers(Workspace& workspace)
      : sorted(flat<Space>(workspace.input<Real>("sorted"))),
        start(input_view<decltype(start)>(workspace, "start")),
        origin(input_view<decltype(origin)>(workspace, "origin")),
        force(flat<Space>(workspace.output<Real>("force"))),
        energy(output_view<decltype(energy)>(workspace, "energy")),
        virial(output_view<decltype(virial)>(workspace, "virial")),
        partners(output_view<decltype(partners)>(workspace, "partners")) {}

  KOKKOS_FUNCTION Vector<Real> position(std::int64_t particle) const {
    return {sorted(3 * particle), sorted(3 * particle + 1), sorted(3 * particle + 2)};
  }

  /// Writes a sorted particle's results at its place in the input.
  KOKKOS_FUNCTION void store(int particle, const Sums<Real>& sums) const {
    const std::int64_t target = origin(particle);
    const Vector<Real> total = sums.force();
    force(3 * target) = total.x;
    force(3 * target + 1) = total.y;
    force(3 * target + 2) = total.z;
    energy(target) = sums.energy();
    virial(target) = sums.virial();
    partners(target) = sums.partners;
  }

  BufferView<const Real*, Space> sorted;
  BufferView<const int*, Space> start;
  BufferView<const int*, Space> origin;
  BufferView<Real*, Space> force;
  BufferView<Real*, Space> energy;
  BufferView<Real*, Space> virial;
  BufferView<int*, Space> partners;
};

/// The runs of sorted particles that the tuned teams own, and each particle's cell.
template <class Space>
struct KokkosTiles {
  explicit KokkosTiles(Workspace& workspace)
      : bounds(flat<Space>(workspace.input<int>("tile"))),
        cell(input_view<decltype(cell)>(workspace, "cell")) {}

  BufferView<const int*, Space> bounds;
  BufferView<const int*, Space> cell;
};

// Kokkos::min and Kokkos::max arrived after 3.4.
KOKKOS_INLINE_FUNCTION int min(int a, int b) { return a < b ? a : b; }
KOKKOS_INLINE_FUNCTION int max(int a, int b) { return a > b ? a : b; }

}  // namespace parity::particles
